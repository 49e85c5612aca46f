import pytest

from corpora.errors import UserError

TITLE, ABSTRACT = "Gout in Málaga.", "Of 10^9 cells, 5% had p < 0.05 & more."
MARKED = "Of 10<sup>9</sup> <i>cells</i>, 5% had p < 0.05 &amp; more."
RIS = f"TY  - JOUR\nTI  - {TITLE}\nAB  - {MARKED}\nAN  - 90000001\nJO  - J Ex\nPY  - 2021///\nER  - \n\n"
ABSTRACT_TEXT = f"1. J Ex. 2021 Mar;12(3):1-9.\n\n{TITLE}\n\nAuthor A.\n\n{ABSTRACT}\n\nPMID: 90000001\n\n\n"
FILES = {
    "Zotero": RIS,
    "Scopus": RIS.replace("AN  - ", "DB  - Scopus\nAN  - 2-s2.0-1\nC2  - "),
    "Ovid": "Provider: Ovid\n\n1.\n" + RIS.replace("TI ", "T1 ").replace("AB ", "N2 ").replace(" 5%", "\n5%"),
    "repeated tags": RIS.replace(" 5%", "\nAB  - 5%").replace("AN  - ", "N1  - PMID: "),
    "typed": RIS.replace("  - ", " - ").replace("AB -", "AB –"),
    "Web of Science": f"PT J\nAU Author, A\n   Author, B\nTI Gout in\n   Málaga.\nAB {ABSTRACT}\n"
    "SO J Ex\nPY 2021\nPM 90000001\nER\n\n",
    "EndNote": f"%0 Journal Article\n%T {TITLE}\n%J J Ex\n%D 2021\n%M 90000001\n%X {MARKED}\n\n",
    "BibTeX": '@Article{a,\n Title = {{G}out in {M\\\'{a}laga}.},\n journal = "J Ex", year = 2021, pmid = {90000001},\n'
    " abstract = {Of 10\\textsuperscript{9} \\textit{cells},\n 5% had p {\\textless} 0.05 \\& more.}\n}\n",
    "PubMed": ABSTRACT_TEXT,
}


def summary(documents):
    return [(d.id, [d.text[p.start : p.end] for p in d.passages], d.meta) for d in documents]


PAPER = ("90000001", [TITLE, ABSTRACT], {"journal": "J Ex", "year": "2021"})


@pytest.mark.parametrize("tool", FILES)
@pytest.mark.parametrize(("opening", "line_end"), [("", "\n"), ("\ufeffMy search\n\n", "\r\n"), ("\n", "\r")])
def test_every_export_gives_the_same_papers(load, warnings, tool, opening, line_end):
    assert summary(load((opening + FILES[tool] * 2).replace("\n", line_end), "export.txt")) == [PAPER] * 2
    assert warnings == []


def test_endnotes_xml_keeps_a_raised_number_apart(load):
    abstract = "<style>Of 10</style><style face='superscript'>9</style> cells, 5% had p &lt; 0.05 &amp; more."
    record = (
        f"<record><titles><title><style>{TITLE}</style></title><secondary-title>J Ex</secondary-title></titles>"
        f"<dates><year>2021</year></dates><accession-num>90000001</accession-num><abstract>{abstract}</abstract></record>"
    )
    assert summary(load(f'<?xml version="1.0"?><xml><records>{record}</records></xml>')) == [PAPER]


def test_another_databases_number_is_not_taken_for_a_pmid(load):
    (document,) = load(RIS.replace("AN ", "DB  - Embase\nDO  - https://doi.org/10.1/x\nAN "))
    assert document.id == "10.1/x"


def test_records_without_an_abstract_are_counted(load, warnings):
    documents = load(RIS.replace(MARKED, "[No abstract available]") + "TY  - JOUR\nAU  - A\nER  -\n")
    assert [document.text for document in documents] == [TITLE]
    assert ["1 record(s) have neither" in warnings[0], "1 record(s) have no abstract" in warnings[1]] == [
        True
    ] * 2


@pytest.mark.parametrize(("tool", "end"), [("Zotero", "ER"), ("PubMed", "PMID"), ("BibTeX", "more")])
def test_file_that_was_cut_short_is_refused(load, tool, end):
    with pytest.raises(UserError, match=r"line \d+: .*(cut short|not a whole)"):
        load(FILES[tool] + FILES[tool].rpartition(end)[0])


@pytest.mark.parametrize(
    ("latex", "text"),
    [
        (r"It costs $5 or $6, and 7\% more", "It costs $5 or $6, and 7% more"),
        (r"TNF-$\alpha$ and IL-1{\textbeta} at $\geq$3 \textmu{}g", "TNF-α and IL-1β at ≥3 µg"),
        (r"$10^{9}$/L, 10$^6$ and CO$_2$ in IL_2", "10^9/L, 10^6 and CO2 in IL_2"),
        (r"Sj{\"o}gren, Beh\c{c}et, \emph{E.~coli} and ~5 \odd", r"Sjögren, Behçet, E. coli and ~5 \odd"),
    ],
)
def test_latex_loses_no_text(load, latex, text):
    assert load(f"@article{{a, title = {{{latex}}}}}")[0].text == text


def test_abstract_text_keeps_only_the_title_and_the_abstract(load, warnings):
    content = """1. J Ex. 2021 Mar;12(3):1-9. doi: 10.1/x. Epub 2020
Dec 1.

RETRACTED ARTICLE

[Gout after
thiazides].

[Article in French]

van Author A(1), Author B(2); Example Study Group.

Collaborators: Other C, Other D.

Author information:
(1)Example University.

Retraction in
    J Ex. 2022;1:1.

AIM: To count
cases.
RESULTS: Nineteen.

Publisher: Dix-neuf cas.

Copyright © 2021 Example. All rights reserved.

DOI: 10.1/x
PMCID: PMC1
PMID: 11 [Indexed for MEDLINE]

Conflict of interest statement: None. 2021 was a quiet year.


2. J Ex. 1975;1(1):5.

A letter on rash.

[No authors listed]

PMID: 12


3. Fever.

Author A(1).

In: Examples [Internet]. Town (ST): Example Publishing; 2024 Jan.
2023 Jul 1.

Fever is a raised temperature of the body that most people have at some time.

PMID: 13
"""
    documents = load(content)
    assert [(d.id, d.text) for d in documents] == [
        ("11", "[Gout after thiazides]. AIM: To count cases. RESULTS: Nineteen."),
        ("12", "A letter on rash."),
        ("13", "Fever. Fever is a raised temperature of the body that most people have at some time."),
    ]
    assert documents[0].meta == {"journal": "J Ex", "year": "2021", "doi": "10.1/x", "retracted": True}
    assert len(warnings) == 1
