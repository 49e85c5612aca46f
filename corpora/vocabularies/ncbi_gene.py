"""NCBI Gene's `gene_info` tables."""

from collections.abc import Iterator

from corpora.concepts import normalise
from corpora.files.sources import Source
from corpora.formats.tabular.tables import column_key
from corpora.vocabularies.dictionary import Concept, tidy_concept

_NEEDED = ("taxid", "geneid", "symbol")
_OTHER_NAMES = ("symbolfromnomenclatureauthority", "fullnamefromnomenclatureauthority", "otherdesignations")


def recognises(head: str) -> bool:
    return tuple(map(column_key, head.lstrip().split("\t", 3)[:3])) == _NEEDED


def read(source: Source, *, taxon: str | None = None) -> Iterator[Concept]:
    """Every gene, or those of the organism with this number in NCBI Taxonomy."""
    if not recognises(source.head()):
        raise source.error(None, "a gene_info file starts with the columns #tax_id, GeneID and Symbol.")
    lines = ((number, line) for number, line in source.lines() if line.strip())
    columns = list(map(column_key, next(lines)[1].split("\t")))
    for number, line in lines:
        if taxon and not line.startswith(f"{taxon}\t"):
            continue
        cells = (cell.strip() for cell in line.split("\t"))
        row = {column: cell for column, cell in zip(columns, cells, strict=False) if cell not in ("", "-")}
        if not (row.get("taxid", "").isdigit() and row.get("geneid", "").isdigit() and "symbol" in row):
            raise source.error(number, "this row lacks its gene's taxon, id or symbol.")
        # Neither a placeholder for new genes nor a regulatory region is a gene.
        if row["symbol"] != "NEWENTRY" and row.get("typeofgene") != "biological-region":
            yield _gene(row)


def _gene(row: dict[str, str]) -> Concept:
    full_name = row.get("description", "")
    names = [name for column in ("synonyms", *_OTHER_NAMES) for name in row.get(column, "").split("|")]
    return tidy_concept(
        row["symbol"],
        normalise(row["geneid"], "Gene"),
        (full_name, *names),
        full_name=full_name,
        species=normalise(row["taxid"], "Species"),
        kind=row.get("typeofgene", ""),
    )
