import csv
import io
import json
from dataclasses import replace

import openpyxl
import pytest

from backend.reports.facts import tables
from backend.reports.facts.pairs import by_pair
from backend.reports.facts.tables import FORMATS, write_facts
from corpora.facts import Fact

FACT = Fact(
    "007", "Gene", "NCBIGene:4735", "SEPT2", "Association", "Disease", "", "Ménière", "predicted", 0.5, "So."
)
ABSENT = {"assertion": "Absent"}


def read_back(rows, format, **options):
    write_facts(rows, stream := io.BytesIO(), format, **options)
    if format == "jsonl":
        return list(map(json.loads, stream.getvalue().splitlines()))
    if format == "csv":
        assert stream.getvalue().startswith(b"\xef\xbb\xbf")
        return list(csv.DictReader(io.StringIO(stream.getvalue().decode("utf-8-sig"), newline="")))
    sheets = [list(sheet.rows) for sheet in openpyxl.load_workbook(stream)]
    assert {cell.data_type for rows in sheets for row in rows for cell in row} <= {"s", "n"}
    return [
        {name.value: "" if cell.value is None else cell.value for name, cell in zip(header, row, strict=True)}
        for header, *rows in sheets
        for row in rows
    ]


@pytest.mark.parametrize("format", FORMATS)
def test_every_format_has_the_same_columns_and_cells(format):
    evidence = 'She said "no",\nand α fell \ud83d.'
    late = replace(FACT, evidence=evidence, first_choices={"label": "x"}, second_choices=ABSENT)
    first, second = read_back([FACT, late], format)
    assert list(first.items()) == [
        ("document", "007"),
        ("first_label", "Gene"),
        ("first_id", "NCBIGene:4735"),
        ("first_name", "SEPT2"),
        ("type", "Association"),
        ("second_label", "Disease"),
        ("second_id", ""),
        ("second_name", "Ménière"),
        ("source", "predicted"),
        ("score", "0.5" if format == "csv" else 0.5),
        ("evidence", "So."),
        *dict.fromkeys(
            ("first_label_choice", "first_assertion", "second_label_choice", "second_assertion"), ""
        ).items(),
    ]
    assert second["evidence"] == evidence.replace("\ud83d", "\ufffd")
    assert (second["first_label_choice"], second["second_assertion"]) == ("x", "Absent")


@pytest.mark.parametrize("text", ["=1+1", "-308G>A", "+1", "@SUM(1)", " =1", "\t1", "＝1"])
def test_cell_that_starts_like_a_formula_stays_text(text):
    fact = replace(FACT, document=text, first_name=text, evidence=text, second_choices={"note": text})
    for format, expected in (("csv", f"'{text}"), ("xlsx", text), ("jsonl", text)):
        [row] = read_back([fact], format)
        assert {row[name] for name in ("document", "first_name", "evidence", "second_note")} == {expected}


@pytest.mark.parametrize("text", ["{=1+1}", "<r>a & b</r>", "https://example.org"])
def test_workbook_gives_no_meaning_to_a_text(text):
    assert read_back([replace(FACT, evidence=text)], "xlsx")[0]["evidence"] == text


@pytest.mark.parametrize("format", ["csv", "xlsx"])
def test_overlong_cell_is_cut_to_what_excel_holds(format):
    assert read_back([replace(FACT, evidence="😀" * 20_000)], format)[0]["evidence"] == "😀" * 16_383


def test_csv_has_no_nul_at_which_a_reader_would_stop():
    assert read_back([replace(FACT, evidence="a\0b")], "csv")[0]["evidence"] == "a\ufffdb"


@pytest.mark.parametrize("count", [0, 2, 5])
def test_full_sheet_goes_on_in_the_next(monkeypatch, count):
    monkeypatch.setattr(tables, "_ROWS_IN_A_SHEET", 3)
    rows = read_back([replace(FACT, document=str(number)) for number in range(count)], "xlsx")
    assert [row["document"] for row in rows] == list(map(str, range(count)))


def test_pair_counts_each_supporting_document_once():
    facts = [
        replace(FACT, document="1", second_name="pain", score=0.9, second_choices=ABSENT),
        replace(FACT, document="1", score=0.9),
        replace(FACT, document="1"),
        replace(FACT, document="2", second_name="ménière", source="curated", score=None),
        replace(FACT, document="3", source="curated", score=None, second_choices=ABSENT),
        replace(FACT, document="4", first_choices={"assertion": "Possible"}),
        replace(FACT, document="5", type="Bind"),
        replace(FACT, document="6", type="Bind", score=0.7),
    ]
    rows = read_back(by_pair(facts), "jsonl", pairs=True)
    names = "type", "documents", "curated", "absent", "possible", "document", "second_assertion"
    assert [tuple(map(row.get, names)) for row in rows] == [
        ("Association", 2, 1, 1, 1, "2", ""),
        ("Bind", 2, 0, 0, 0, "6", ""),
        ("Association", 0, 0, 1, 0, "1", "Absent"),
    ]
