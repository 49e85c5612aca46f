import pytest

from model.rules.codes import mend_codes
from tests.model.linking.marked import document

LABELS = ("Gene", "Variant", "CellLine", "Chemical")


def mended(marked, label, labels=LABELS):
    given = document(marked, label)
    return [f"{given.text[s.start : s.end]} {s.label}" for s in mend_codes(given.text, given.spans, labels)]


@pytest.mark.parametrize(
    ("marked", "whole"),
    [
        ("He had [p.Tyr12]*.", "p.Tyr12*"),
        ("He had p.([Tyr12]*).", "p.(Tyr12*)"),
        ("He had [Y12]* too.", "Y12*"),
        ("He had p.Gly20Valfs*28.", "p.Gly20Valfs*28"),
        ("He had chr2:[4,703,115 C>T].", "chr2:4,703,115 C>T"),
        ("He had [Y12C]* too.", "Y12C"),
        ("He had [G20210A] and no other.", "G20210A"),
        ("The [T790M] protein was purchased.", "T790M"),
    ],
)
def test_variant_is_taken_whole(marked, whole):
    assert mended(marked, "Variant") == [f"{whole} Variant"]


def test_gene_is_parted_from_its_change():
    assert mended("[NRASQ61K] cells", "Gene") == ["NRAS Gene", "Q61K Variant"]
    assert mended("FLT3D835Y cells", "Gene", ["Variant"]) == ["D835Y Variant"]


@pytest.mark.parametrize("symbol", ["TMEM16A", "TNFRSF11A", "PPP1R12A", "FAM83H"])
def test_symbol_that_looks_like_a_change_stays_whole(symbol):
    assert mended(f"[{symbol}] rose", "Gene") == [f"{symbol} Gene"]


@pytest.mark.parametrize(
    "marked",
    [
        "a kit ([S0101M])",
        "dye ([D12345])",
        "cat. no. [A2228]",
        "serum ([F2442], Sigma)",
        "Promega's [M7122S]",
    ],
)
def test_catalogue_number_is_no_variant(marked):
    assert mended(marked, "Variant") == []


def test_strain_is_no_cell_line_but_its_lines_are():
    assert mended("[C57BL/6N], [DBA/2J] and [KK/HlJ] mice, or [BALB]/c", "CellLine") == []
    lines = mended("[BALB/3T3], [C3H10T1/2] and [C57MG] cells in [4T1] mice", "CellLine")
    assert [line.split()[0] for line in lines] == ["BALB/3T3", "C3H10T1/2", "C57MG", "4T1"]


def test_brand_is_a_chemical_where_nothing_else_is_marked():
    assert mended("Paxil did not [help].", "Disease") == ["Paxil Chemical", "help Disease"]
    assert mended("[Paxil toxicity]", "Disease") == ["Paxil toxicity Disease"]
    assert mended("Paxil", "Disease", ["Gene"]) == []


def test_shorthand_after_a_dose_is_no_gene_anywhere_in_its_text():
    assert mended("It was 20 mg PO [BID], then [BID] again, and [TNF] fell.", "Gene") == ["TNF Gene"]
    assert mended("At 20 mg, caspase 8 cleaved [BID].", "Gene") == ["BID Gene"]
