import pytest

from corpora.errors import UserError
from corpora.vocabularies.dictionary import Concept
from corpora.vocabularies.reading import read_dictionary

MEDIC = (
    "# Fields:\n# DiseaseName\tDiseaseID\tAltDiseaseIDs\tDefinition\t"
    "ParentIDs\tTreeNumbers\tParentTreeNumbers\tSynonyms\n#\n"
    "Diseases\tMESH:C\t\t\t\tC\t\t\n"
    'Sneezing Fever\tMESH:D000001\tDO:DOID:1|OMIM:2\t"Achoo\t\t\t\tSF|Fever, Sneezing\n'
    "Itch\tOMIM:3\n"
)
OBO = """format-version: 1.2

[Term]
id: MONDO:1 ! comment
name: sneezing fever {source="x"}
synonym: "the \\"achoo\\"" EXACT ABBREVIATION [X:1]
synonym: "fever" BROAD []
xref: MSH:D000001 {source="y"}
alt_id: MONDO:9

[Term]
id: MONDO:2
name: obsolete itch
is_obsolete: true

[Typedef]
id: part_of
name: part of
"""


@pytest.fixture
def concepts(tmp_path):
    def concepts(content):
        (tmp_path / "terms").write_bytes(content.encode())
        return read_dictionary(tmp_path / "terms", name="mine", label="Disease").concepts

    return concepts


@pytest.mark.parametrize(
    "content",
    [
        '# Fields:\r\n# DiseaseName,DiseaseID,Synonyms\r\n#\r\n"Fever, Sneezing",MESH:D000001,SF\r\n',
        "My extract\n\nSYNONYMS;DISEASE ID;DISEASE NAME\n;;\nSF;MESH:D000001;Fever, Sneezing\n",
    ],
)
def test_medic_as_csv_or_from_a_spreadsheet(concepts, content):
    assert concepts(content) == (Concept("Fever, Sneezing", "MESH:D000001", ("SF",)),)


def test_medic_without_its_root_or_last_column(concepts):
    assert concepts(MEDIC) == (
        Concept("Sneezing Fever", "MESH:D000001", ("SF", "Fever, Sneezing"), ("DOID:1", "OMIM:2")),
        Concept("Itch", "OMIM:3"),
    )


def test_obo_gives_current_terms_with_exact_synonyms(concepts):
    expected = (
        Concept(
            "sneezing fever",
            "MONDO:1",
            ('the "achoo"',),
            ("MONDO:9", "MESH:D000001"),
            retired_ids=("MONDO:9",),
        ),
    )
    assert concepts(OBO) == concepts(OBO.replace("\n", "\r\n")) == expected


@pytest.mark.parametrize(
    "content",
    [
        "gout\tD006073\npodagra\tD006073\nitch, mild\n",
        "MESH:D006073\tgout\r\nMESH:D006073\tpodagra\r\n\titch, mild\r\n",
        'gout,D006073\npodagra,D006073\n"itch, mild",\n',
        "gout,D006073\npodagra,D006073\nitch, mild\n",
        "\ufeffMy terms;\n\nID;Term\nD006073;gout\n;\nD006073;podagra\n;itch, mild\n",
        'Name,Concept ID,Synonyms\ngout,D006073,podagra|gout\n"itch, mild",,\n',
    ],
)
def test_term_list_with_ids_in_any_usual_shape(concepts, content):
    assert concepts(content) == (Concept("gout", "MESH:D006073", ("podagra",)), Concept("itch, mild"))


def test_plain_list_keeps_commas_and_drops_comments_and_repeats(concepts):
    found = concepts(
        "# mine\nTrisomy, 21\n\n  1,25-dihydroxyvitamin D \ndiabetes, type 2\ndiabetes, type 2\n"
    )
    assert [concept.name for concept in found] == [
        "Trisomy, 21",
        "1,25-dihydroxyvitamin D",
        "diabetes, type 2",
    ]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("\n", "no terms"),
        ('<?xml version="1.0"?>', r"\.obo"),
        ("term,id\n,D1\n", "line 2"),
        ("a\tD1\n\tD2\n", "line 2: this row has no term"),
        ("a\tD1\tx\n", "add a header"),
    ],
)
def test_unusable_file_is_refused(concepts, content, message):
    with pytest.raises(UserError, match=message):
        concepts(content)


@pytest.mark.parametrize("term", ["IL6|IL6R", "p|SUB|R|211|H", "1,2-dichloroethane", "t(9;22)", "CD4;CD8"])
def test_a_separator_inside_one_term_of_a_list_is_part_of_it(concepts, term):
    assert concepts(f"asthma\n{term}\n") == (Concept("asthma"), Concept(term))


def test_synonyms_are_not_cut_inside_brackets_or_a_variant(concepts):
    (concept,) = concepts("term,synonyms\nCML,t(9;22)(q34;q11)|a [b|c]; p|SUB|T|315|I|Ph\n")
    assert concept.synonyms == ("t(9;22)(q34;q11)", "a [b|c]", "p|SUB|T|315|I", "Ph")
