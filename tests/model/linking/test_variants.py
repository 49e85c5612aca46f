import pytest
from hypothesis import given
from hypothesis import strategies as st

from corpora.concepts import is_well_formed
from corpora.vocabularies.dictionary import Concept
from model.linking import Linker, learn_links
from model.linking.variant_forms import variant_id
from model.vocabularies import Vocabulary
from tests.model.linking.marked import document


def linked(marked, linker=None, **options):
    given = document(marked, "Variant")
    return (linker or Linker()).link(given.text, given.spans, **options)


def ids(marked, linker=None, **options):
    return [" ".join(span.concepts) for span in linked(marked, linker, **options)]


FORMS = {
    "rs334": ["rs334", "RS334", "rs 334", "SNP rs334"],
    "p|SUB|R|211|H": [
        "Arg211His", "R211H", "p.(Arg211His)", "ARG211HIS", "Arg(211)-->His", "NP_000001.2:p.R211H",
        "arginine (R) to histidine (H) at codon 211", "histidine for arginine at residue 211",
        "arginine-211-histidine", "211 from Arg to His",
        "histidine (in 1A1) rather than arginine (in 1A5) at amino acid 211",
    ],
    "c|SUB|G|308|C": [
        "G to C at position 308", "c.308G>C", "308 G→C", "G308C", "c.308g>c", "308G/C",
        "guanine-to-cytosine transversion at nucleotide 308", "G to C at position 308 in exon 4",
    ],
    "c|SUB|G|-308|A": ["-308G>A", "G-308A", "\N{MINUS SIGN}308 G/A"],
    "c|SUB|G|IVS4+1|T": ["IVS4 + 1G-->T"],
    "c|SUB|A|77-2|G": ["c.77-2A>G"],
    "m|SUB|A|3243|G": ["m.3243A>G", "chrM:3243A>G"],
    "g|SUB|A|140453136|T": [
        "chr7:140453136A>T", "chr7:g.140453136A>T", "7:140453136 A>T", "Chr 7: 140,453,136 A/T",
        "7-140453136-A-T", "chr7:140453136:A:T", "NC_000007.13:140453136A>T", "GRCh37 chr7:140453136A>T",
        "chr7:140453136A>T (hg19)",
    ],
    "g|DEL|1234567_1234569|": ["chrX:1234567_1234569del", "chrX:1234567-1234569del"],
    "p|SUB|W|40|X": ["W40X", "p.Trp40*", "Trp40Ter", "Trp40stop"],
    "p|SUB|V|617|F": ["JAK2V617F", "Jak2V617F"],
    "c|DEL|912|TA": ["912delTA", "c.912delTA", "deletion of TA at nucleotide 912"],
    "c|DEL|70_72|GTC": ["c.70_72delGTC", "70-72delGTC"],
    "c|DEL|2238_2239|AG": ["2238-9delAG", "2238-9del AG"],
    "c|DEL|463-6|AG": ["c.463-6delAG"],
    "c|DEL|-652|6": ["-652 6N del"],
    "c|INDEL||43": ["insertion/deletion (long allele-L/short allele-S) of 43 bp"],
    "c|INDEL|1109|20": ["20 bp insertion/deletion polymorphism 1,109 bp upstream"],
    "p|INS||8": ["insertion of eight additional amino acids"],
    "p|DEL|508|F": ["p.Phe508del", "ΔF508", "DeltaF508", "F508del"],
    "c|DEL||21": ["21-bp deletion", "Delta21", "21 base pair deletion"],
    "c|INS|41_42|G": ["c.41_42insG"],
    "c|INDEL|10_12|TT": ["c.10_12delinsTT"],
    "c|DUP|89|C|": ["c.89dupC"],
    "c|DUP||CAG|12": ["(CAG)12"],
    "p|FS|G|20|V|28": ["p.Gly20ValfsTer28", "G20VfsX28", "p.G20Vfs*28"],
    "p|Allele|Q|39": ["Gln39", "39 Gln", "glutamine at residue 39"],
}  # fmt: skip


@pytest.mark.parametrize("id", FORMS)
def test_every_way_to_write_a_variant_gives_its_id(id):
    assert {mention: variant_id(mention) for mention in FORMS[id]} == dict.fromkeys(FORMS[id], id)


@pytest.mark.parametrize(
    "mention", ["the mutation", "deletion", "308", "del(5)(q13q33)", "", "p.V65_G72", "-32 AC+AA"]
)
def test_mention_that_does_not_say_what_changed_has_no_id(mention):
    assert variant_id(mention) is None


@given(
    st.lists(st.sampled_from([*"ACRX*>()_+-.,|; \nΔ", "12", "p.", "Arg", "del", "ins", "dup", "fs", "bp"]))
)
def test_any_id_is_well_formed(pieces):
    id = variant_id("".join(pieces))
    assert id is None or is_well_formed(id, "Variant")


@pytest.mark.parametrize(
    ("marked", "expected"),
    [
        ("[R72P] (rs11) and [V9A] ([rs22]) were typed.", ["rs11", "rs22", "rs22"]),
        ("rs11 ([c.215G>C], [p.R72P]) was typed.", ["rs11", "rs11"]),
        ("[R72P]/rs11 was typed. [Arg72Pro] and [72Pro] were common.", ["rs11"] * 3),
        ("[c.215G>C] (rs11) was typed, and [Arg72Pro] and [G/C] were common.", ["rs11"] * 3),
        ("rs11/[c.9delG] ([p.L4fs]) was typed.", ["rs11"] * 2),
        ("GJB2 [c.9delG] (rs11) is common, unlike [c.9delG] in PAX6.", ["rs11", "c|DEL|9|G"]),
        ("We typed [R72P], rs11 and [V9A].", ["p|SUB|R|72|P", "p|SUB|V|9|A"]),
        ("Three variants ([R72P], [V9A], rs11) were typed.", ["p|SUB|R|72|P", "p|SUB|V|9|A"]),
    ],
)
def test_rs_number_is_used_only_where_it_names_the_same_variant(marked, expected):
    assert ids(marked) == expected


@pytest.mark.parametrize(
    ("marked", "level"),
    [
        ("[G13C] is rare, and [Gly13Cys] too.", "p"),
        ("The NRAS [G13C] mutant binds GTP.", "p"),
        ("[A140T] and [R120W] were found.", "p"),
        ("[C215A] abolished the activity of the mutant.", "p"),
        ("[A140T] ([c.418G>A]) is a polymorphism.", "p"),
        ("[G472A] ([Val158Met]) was in the mutant protein.", "c"),
        ("The [A80G] polymorphism was typed.", "c"),
        ("[C3435T] was found in tumours.", "c"),
        ("The [G2677A] mutant was found.", "c"),
        ("[A80G], or [c.80A>G], changes the protein.", "c"),
        ("[A8344G], or [m.8344A>G], is rare.", "m"),
    ],
)
def test_context_says_whether_letters_are_bases_or_amino_acids(marked, level):
    assert ids(marked)[0].startswith(f"{level}|SUB")


def test_form_is_asserted_but_only_an_rs_number_is_sure():
    form, number = linked("[G13C] and [rs11] differ.")
    assert [candidate.id for candidate in form.candidates] == [*form.concepts, "c|SUB|G|13|C"]
    assert sum(candidate.score for candidate in form.candidates) < 0.9 < number.candidates[0].score


def test_another_papers_rs_number_is_only_offered_but_a_correction_decides():
    taught = [document("[G12D=rs11] was found.", "Variant")]
    [span] = linked("[G12D]", learn_links(labels=["Variant"], documents=taught))
    assert (span.concepts, span.candidates[1].id) == (("p|SUB|G|12|D",), "rs11")
    assert ids("[G12D]", learn_links(labels=["Variant"], corrections=taught)) == ["rs11"]


def test_projects_own_list_of_variants_is_linked_by_name():
    own = Vocabulary.build([Concept("G12D", "LAB:1")])
    assert ids("[G12D]", vocabularies={"Variant": [own]}) == ["LAB:1"]


def test_blank_linker_parses_variants_under_any_name_for_the_label():
    spans = document("[rs334]", "Mutation").spans
    assert Linker().link("rs334", spans, heads={"Mutation": "SequenceVariant"})[0].concepts == ("rs334",)
