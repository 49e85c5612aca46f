import pytest

from corpora.errors import UserError

EXPECTED = [("1", "Gout, then; rash."), ("2", 'A "bad"\ncough.')]


@pytest.mark.parametrize(
    "content",
    [
        'id,text\n1,"Gout, then; rash."\n2,"A ""bad""\ncough."\n',
        '\ufeffID;TEXT\r\n1;"Gout, then; rash."\r\n;\r\n\r\n2;"A ""bad""\ncough."',
        'Abstracts, March;;\n;;\n Id ;Text ;\n1;"Gout, then; rash.";\n2;"A ""bad""\ncough.";\n',
        'id, text\n1.0, "Gout, then; rash."\n2.0, "A ""bad""\ncough."\n',
        'sep=,\n,Text,PMID\n,"Gout, then; rash.",1\n,"A ""bad""\ncough.",2\n',
        'Notes\n\nID\tAbstract\n1\tGout, then; rash.\n2\t"A ""bad""\ncough."\n',
    ],
)
@pytest.mark.parametrize("name", ["input.dat", "INPUT.CSV"])
def test_spreadsheet_habits_give_the_same_documents(load, content, name):
    assert [(document.id, document.text) for document in load(content, name)] == EXPECTED


def test_ambiguous_text_column_names_candidates_and_option(load):
    with pytest.raises(UserError, match=r"columns: Title, Summary\. Choose one with --text-column"):
        load("PMID,Title,Summary,Year\n1,Gout.,It hurts.,2020\n")
    with pytest.raises(UserError, match=r"columns: Befund, Verlauf\. "):
        load("Befund;Verlauf\nGicht.;Gut.\n", "a.csv")


def test_chosen_columns_become_passages_and_the_rest_metadata(load):
    (document,) = load(
        "Key,Title,Abstract,Year\nk,Gout.,It hurts.,2020\n", text_column="title,abstract", id_column="key"
    )
    assert (document.id, document.text, document.meta) == ("k", "Gout. It hurts.", {"Year": "2020"})
    assert [(p.start, p.end, p.type) for p in document.passages] == [(0, 5, "title"), (6, 15, "abstract")]


def test_single_column_keeps_its_commas(load):
    assert [d.text for d in load('Text\nGout, rash; fever.\n"Cough, too."\n', "a.csv")] == [
        "Gout, rash; fever.",
        "Cough, too.",
    ]


def test_unquoted_tabs_keep_their_quotation_marks(load):
    assert [d.text for d in load('id\ttext\n1\t"Flu" again\n2\t"Open\n')] == ['"Flu" again', '"Open']


def test_row_without_text_is_reported(load, warnings):
    assert len(load("id,text\n1,\n2,Gout\n")) == 1
    assert "line 2" in warnings[0]


@pytest.mark.parametrize("row", ["2,Gout, rash", '2,"Gout\n3,Rash'])
def test_row_that_would_lose_text_is_refused(load, row):
    with pytest.raises(UserError, match="line 3"):
        load(f"id,text\n1,Fine\n{row}\n")


@pytest.mark.parametrize(
    "header",
    [
        "Title,Notes,Abstract,PubMed ID",
        "Article Title;Source Title;ABSTRACT;Pubmed Id",
        "Title,Key,Abstract Note,PMID",
        "TI\tUT\tAB\tPM",
    ],
)
def test_title_and_abstract_need_no_option(load, header):
    separator = next(mark for mark in ",;\t" if mark in header)
    rows = "Gout.,x,It hurts.,7\nRash.,y,[No abstract available],8\n".replace(",", separator)
    first, second = load(f"{header}\n{rows}")
    assert [(d.id, d.text) for d in (first, second)] == [("7", "Gout. It hurts."), ("8", "Rash.")]
    assert [passage.type for passage in first.passages] == ["title", "abstract"]


def test_a_sentence_above_a_long_table_is_reported(load, warnings):
    assert len(load("These were exported in May.\nid,text\n" + "1,Gout and rash followed.\n" * 20)) == 20
    assert "above the header row was left out" in warnings[0]
