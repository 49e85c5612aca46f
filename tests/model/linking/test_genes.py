import pytest

from corpora import Span
from corpora.vocabularies import mesh
from corpora.vocabularies.dictionary import Concept
from model.linking import Linker, learn_links
from model.linking.candidates.species import TextSpecies
from model.vocabularies import LabelVocabularies, Vocabulary
from model.vocabularies.finder import ConceptFinder
from tests.model.linking.marked import document

HUMAN, MOUSE, RAT = "NCBITaxon:9606", "NCBITaxon:10090", "NCBITaxon:10116"


def genes(species, listed):
    return Vocabulary.build(
        Concept(symbol, f"NCBIGene:{number}", tuple(names), species=species, kind="protein-coding")
        for number, (symbol, *names) in listed.items()
    )


NAMES = {
    1: ("TNF", "tumor necrosis factor", "TNFA", "cachectin"),
    2: ("MMP2", "matrix metallopeptidase 2", "MMP-2", "gelatinase A"),
    3: ("MMP9", "matrix metallopeptidase 9", "MMP-9", "gelatinase B"),
    4: ("AR", "androgen receptor", "NR3C4", "DHTR"),
    5: ("AREG", "amphiregulin", "AR", "SDGF"),
}
# A mouse gene's number is its human ortholog's plus 100.
VOCABULARIES = {
    "Gene": [
        genes(HUMAN, NAMES),
        genes(MOUSE, {100 + n: (symbol.capitalize(), *names) for n, (symbol, *names) in NAMES.items()}),
    ]
}


def learn(**sources):
    return learn_links(labels=["Gene"], vocabularies=VOCABULARIES, shipped={}, **sources)


def linked(marked, linker=None, species=""):
    given = document(marked, "Gene")
    return (linker or Linker()).link(given.text, given.spans, vocabularies=VOCABULARIES, species=species)


def numbers(marked, linker=None, species=""):
    return [[int(id.partition(":")[2]) for id in span.concepts] for span in linked(marked, linker, species)]


@pytest.mark.parametrize(
    ("marked", "expected"),
    [
        ("[TNF] rose in the patients.", [[1]]),
        ("[TNF] rose in the mice.", [[101]]),
        ("[TNF] rose.", [[1]]),
        ("Human [TNF] binds more tightly than mouse [TNF].", [[1], [101]]),
        ("Mice were bred. The mice lacked [Mmp9]. We then measured [MMP9] in patients.", [[103], [3]]),
        ("A yeast two-hybrid screen with an anti-mouse antibody found [TNF].", [[1]]),
        ("[TNF] rose in xenografts. The mice died.", [[1]]),
        ("[TNF] fell in Mmp9-/- mice, and in a knockout. It may help human patients.", [[101]]),
        ("[TNF], Sox2, Gata6, Fgf4, Elf5 and Peg3 rose.", [[101]]),
    ],
)
def test_gene_is_of_the_species_that_the_text_speaks_of(marked, expected):
    assert numbers(marked) == expected


def test_default_species_holds_only_where_the_text_names_none():
    assert numbers("[TNF] rose.", species=MOUSE) == [[101]]
    assert numbers("[TNF] rose in the patients.", species=MOUSE) == [[1]]


@pytest.mark.parametrize(("marked", "default"), [("[TNF] rose in rats.", ""), ("[TNF] rose.", RAT)])
def test_gene_of_a_species_with_no_vocabulary_has_candidates_and_no_id(marked, default):
    [span] = linked(marked, species=default)
    assert span.concepts == ()
    assert {candidate.id for candidate in span.candidates} == {"NCBIGene:1", "NCBIGene:101"}


def test_species_that_is_linked_in_the_same_call_counts():
    text, ferret = "TNF rose in ferrets.", Vocabulary.build([Concept("Ferrets", "NCBITaxon:9669")])
    spans = [Span(0, 3, "Gene"), Span(12, 19, "Species")]
    gene, species = Linker().link(text, spans, vocabularies=VOCABULARIES | {"Species": [ferret]})
    assert (gene.concepts, bool(gene.candidates), species.concepts) == ((), True, ("NCBITaxon:9669",))


def test_virus_owns_only_the_gene_that_it_is_written_with():
    text = "HIV-1 raised TNF. So did HIV-1 AR."
    virus = [Span(start, start + 5, "Species", concepts=("NCBITaxon:11676",)) for start in (0, 25)]
    spans = Linker().link(
        text, [Span(13, 16, "Gene"), Span(31, 33, "Gene"), *virus], vocabularies=VOCABULARIES
    )
    assert [span.concepts for span in spans[:2]] == [("NCBIGene:1",), ()]


def test_candidates_say_whose_gene_each_is():
    [span] = linked("[TNF] rose in mice.")
    assert [candidate.name for candidate in span.candidates] == ["Tnf, mouse", "TNF, human"]


def test_initial_finds_the_name_that_has_its_greek_letter():
    listed = {
        "Gene": [
            genes(HUMAN, {3: ("CTNNB1", "catenin beta 1", "beta-catenin"), 2: ("CTNNA1", "alpha-catenin")})
        ]
    }
    [span] = Linker().link("b-catenin", [Span(0, 9, "Gene")], vocabularies=listed)
    assert span.candidates[0].id == "NCBIGene:3"


@pytest.mark.parametrize(
    ("marked", "expected"),
    [
        ("[hTNF] and the [TNF gene] were studied.", [[1], [1]]),
        ("[MMP-2/9] and [MMP-2 and -9] rose.", [[2, 3], [2, 3]]),
        ("[Amphiregulin] ([AR]) rose. Then [AR] fell.", [[5], [5], [5]]),
        ("The [androgen receptor] ([AR]) rose. Then [AR] fell.", [[4], [4], [4]]),
    ],
)
def test_spellings_lists_and_short_forms_find_their_genes(marked, expected):
    assert numbers(marked) == expected


@pytest.mark.parametrize("mention", ["TNF-alpha", "TNF\N{GREEK SMALL LETTER ALPHA}"])
def test_greek_letter_finds_the_name_that_has_its_initial(mention):
    assert linked(f"[{mention}] rose.")[0].candidates[0].id == "NCBIGene:1"


def test_finder_marks_symbols_in_their_own_case_and_leaves_their_ids_to_the_linker():
    text = "Impact and Mmp9 had an impact in rats."
    found = ConceptFinder(genes(MOUSE, {7: ("Impact",), 8: ("Mmp9",)})).find(text, "Gene")
    assert [(span.start, span.concepts, span.candidates) for span in found] == [(0, (), ()), (11, (), ())]


def test_each_species_keeps_its_own_correction_of_a_name_through_saving(tmp_path):
    taught = [
        "[Zork=NCBIGene:2] in patients.",
        "[Zork=NCBIGene:103] in mice.",
        "[Zork=NCBIGene:900] in rats.",
    ]
    learn(corrections=[document(marked, "Gene") for marked in taught]).save(tmp_path)
    linker = Linker.load(tmp_path)
    found = [numbers(f"We saw [Zork] rise in {who}.", linker) for who in ("women", "mice", "rats", "pigs")]
    assert found == [[[2]], [[103]], [[900]], [[]]]
    assert [linker.for_label("Gene").known.species_of(f"NCBIGene:{n}") for n in (2, 900, 7)] == [
        HUMAN,
        RAT,
        "",
    ]


def test_mouse_correction_is_not_carried_into_a_paper_on_humans():
    linker = learn(corrections=[document("[TNF=NCBIGene:101] rose in mice.", "Gene")])
    assert numbers("[TNF] rose in patients.", linker) == [[1]]


@pytest.mark.parametrize("name", ["TNF", "cachectin"])
def test_corpus_id_of_a_species_with_no_vocabulary_is_offered_first(name):
    taught = [document(f"[TNF=NCBIGene:900] rose in {count} rats.", "Gene") for count in range(3)]
    [span] = linked(f"[{name}] fell in rats.", learn(documents=taught))
    assert (span.concepts, span.candidates[0].id) == ((), "NCBIGene:900")


def test_with_no_vocabulary_annotated_mentions_link_within_their_species():
    taught = ["[TNF=NCBIGene:1] rose in patients.", "[TNF=NCBIGene:101] rose in mice."]
    linker = learn_links(labels=["Gene"], documents=[document(m, "Gene") for m in taught], shipped={})
    texts = [f"TNF fell in {who}." for who in ("men", "mice", "rats")]
    found = [linker.link(text, [Span(0, 3, "Gene")])[0].concepts for text in texts]
    assert found == [("NCBIGene:1",), ("NCBIGene:101",), ()]


def test_saved_index_keeps_each_genes_species(tmp_path):
    opened = LabelVocabularies(Vocabulary.open(each.save(tmp_path)) for each in VOCABULARIES["Gene"])
    assert [opened.species(f"NCBIGene:{number}") for number in (1, 101, 7)] == [HUMAN, MOUSE, ""]


def test_text_lists_its_species_and_allows_only_the_one_meant():
    spoken = TextSpecies("Murine Tnf protects mice, and perhaps patients.")
    assert spoken.named == (MOUSE, HUMAN)
    assert [spoken.allows(species, 7) for species in (MOUSE, HUMAN, "")] == [True, False, True]


def test_heading_that_covers_a_subspecies_too_names_the_usual_organism():
    record = mesh.MeshRecord("MESH:D051379", "Mice", ["Mouse"], ["B01.050"], [], ["10092", "10090"])
    vocabulary = Vocabulary.build(mesh.by_label([record])["Species"])
    given = document("A [mouse] among [mice] had [murine] traits.", "Species")
    spans = Linker().link(given.text, given.spans, vocabularies={"Species": [vocabulary]})
    assert [span.concepts for span in spans] == [(MOUSE,)] * 3
    assert "NCBITaxon:10092" in vocabulary


def test_cell_line_links_through_annotated_mentions_and_not_to_its_neighbour():
    taught = document("[HeLa=CVCL_0030] and [MCF-7=CVCL_0031] cells grew.", "CellLine")
    linker = learn_links(labels=["CellLine"], documents=[taught])
    given = document("[Hela], [MCF7] and [MCF-12] cells died.", "CellLine")
    assert [span.concepts for span in linker.link(given.text, given.spans)] == [
        ("CVCL_0030",),
        ("CVCL_0031",),
        (),
    ]


def test_family_stands_for_the_members_that_the_text_names():
    assert numbers("[MMPs] were measured. [MMP-2] rose, and so did [MMP-9].") == [[2, 3], [2], [3]]
    assert numbers("[MMPs] were measured in mice. [Mmp2] and [Mmp9] rose.")[0] == [102, 103]


def test_long_form_that_no_vocabulary_lists_follows_its_short_form():
    assert numbers("[Tissue necrotising factor] ([TNF]) rose.") == [[1], [1]]


def with_species(marked, **taxa):
    """The genes' numbers, in a text whose other organisms are linked to these taxa."""
    given = document(marked, "Gene")
    named = [
        Span(at := given.text.index(name), at + len(name), "Species", concepts=(f"NCBITaxon:{taxon}",))
        for name, taxon in ((name.replace("_", " "), taxon) for name, taxon in taxa.items())
    ]
    spans = Linker().link(given.text, [*given.spans, *named], vocabularies=VOCABULARIES)
    return [[int(id.partition(":")[2]) for id in span.concepts] for span in spans[: len(given.spans)]]


@pytest.mark.parametrize(
    ("marked", "taxa", "expected"),
    [
        ("Listeria monocytogenes raised [TNF].", {"Listeria_monocytogenes": 1639}, [[1]]),
        ("Plasmodium berghei raised [TNF] in mice.", {"Plasmodium_berghei": 5821}, [[101]]),
        ("[TnfA] of Listeria monocytogenes is secreted.", {"Listeria_monocytogenes": 1639}, [[]]),
        ("[TNF] was stained with a rabbit polyclonal antibody.", {"rabbit": 9986}, [[1]]),
        ("Goat anti-rabbit serum found [TNF].", {"Goat": 9925, "rabbit": 9986}, [[1]]),
        ("An antiserum raised in rabbits found [TNF].", {}, [[1]]),
        ("[TNF] rose in rabbits.", {"rabbits": 9986}, [[]]),
    ],
)
def test_microbe_or_reagent_leaves_the_host_its_genes(marked, taxa, expected):
    assert with_species(marked, **taxa) == expected


def test_ortholog_lends_its_names_whatever_its_symbol():
    concepts = [
        Concept("Tnfx", "NCBIGene:201", species=RAT),
        Concept("Mmp2", "NCBIGene:202", species=RAT),
        Concept("Mmp9", "NCBIGene:203", species=RAT),
        Concept("AR", "NCBIGene:304", species="NCBITaxon:4932"),
    ]
    rats = Vocabulary.build(concepts, orthologs=[["NCBIGene:1", "NCBIGene:201"], ["NCBIGene:304"]])
    taught = [document(f"[Zorks=NCBIGene:2=NCBIGene:3] rose in {n} patients.", "Gene") for n in range(3)]
    listed = {"Gene": [*VOCABULARIES["Gene"], rats]}
    linker = learn_links(labels=["Gene"], documents=taught, vocabularies=listed, shipped={})

    def ids(marked):
        given = document(marked, "Gene")
        return [id.partition(":")[2] for id in linker.link(given.text, given.spans)[0].concepts]

    assert ids("[Tumor necrosis factor] rose in rats.") == ["201"]
    assert ids("[Gelatinase B] rose in rats.") == ["203"]
    assert ids("[Zorks] rose in rats.") == ["202", "203"]
    assert ids("[Androgen receptor] was put into yeast.") != ["304"]


@pytest.mark.parametrize(
    ("mention", "expected"),
    [("PRα", 1), ("PRAS", 2), ("miR-17", 4), ("hsa-miR-17-5p", 4), ("let-7b", 5)],
)
def test_greek_letter_is_no_plural_and_a_micro_rna_is_no_protein(mention, expected):
    proteins = genes(
        HUMAN, {1: ("PGR", "progesterone receptor", "PR-alpha"), 2: ("PRAS",), 3: ("GDX", "MIR17")}
    )
    rnas = Vocabulary.build(
        Concept(symbol, f"NCBIGene:{number}", species=HUMAN, kind="ncRNA")
        for number, symbol in ((4, "MIR17-1"), (5, "MIRLET7B"))
    )
    [span] = Linker().link(mention, [Span(0, len(mention), "Gene")], vocabularies={"Gene": [proteins, rnas]})
    assert [candidate.id for candidate in span.candidates] == [f"NCBIGene:{expected}"]


def test_family_name_does_not_plainly_name_its_first_member():
    listed = {"Gene": [genes(HUMAN, {1: ("ZAP1",), 2: ("KIN2",)})]}
    text = "ZAP/KIN2"
    [span] = Linker().link(text, [Span(0, len(text), "Gene")], vocabularies=listed)
    assert span.concepts != ("NCBIGene:1", "NCBIGene:2")


def test_species_of_a_gene_is_found_without_reading_every_naming(monkeypatch):
    def words_read(sentences):
        sentence, read = "TNF rose in mice and men. ", []
        spoken = TextSpecies(sentence * sentences)
        monkeypatch.setattr(spoken, "_word_at", lambda start: read.append(start) or "TNF")
        for number in range(sentences):
            spoken.at(number * len(sentence))
        return len(read)

    assert words_read(200) <= 10 * words_read(20)


@pytest.mark.parametrize("mention", ["ZAP1-3", "ZAP1/2/3", "ZAP1, 2 and 3", "zappers A1, A2 and A3"])
def test_range_or_list_has_all_its_members(mention):
    listed = {"Gene": [genes(HUMAN, {n: (f"ZAP{n}", f"zapper A{n}") for n in range(1, 5)} | {9: ("A2",)})]}
    [span] = Linker().link(mention, [Span(0, len(mention), "Gene")], vocabularies=listed)
    assert [candidate.id for candidate in span.candidates[:3]] == [f"NCBIGene:{n}" for n in (1, 2, 3)]


def test_isoform_is_offered_its_gene():
    assert linked("[AREGv4] rose.")[0].candidates[0].id == "NCBIGene:5"


def test_species_written_with_a_gene_holds_in_a_long_text_on_another():
    filler = "The patients of the cohort were genotyped for a human polymorphism. " * 15
    assert numbers(f"{filler}[TNF] was like mouse [TNF]. {filler}")[1] == [101]
