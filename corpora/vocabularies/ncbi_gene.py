"""NCBI Gene's `gene_info` tables."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace

from corpora.concepts import normalise
from corpora.files.sources import Source
from corpora.formats.tabular import tables
from corpora.vocabularies.dictionary import Concept, tidy_concept
from corpora.vocabularies.organisms import ORGANISMS

_NEEDED = ("taxid", "geneid", "symbol")
_OTHER_NAMES = ("symbolfromnomenclatureauthority", "fullnamefromnomenclatureauthority", "otherdesignations")


def recognises(head: str) -> bool:
    return tables.header_with(head, *_NEEDED) is not None


def read(source: Source, *, taxon: str | None = None) -> list[Concept]:
    """Every gene, or those of the organism with this number in NCBI Taxonomy.

    NCBI files some organisms' genes under the strain that was sequenced, as yeast's are under 559292. In a
    file that is named for an organism, the commonest taxon is therefore that organism.
    """
    genes, name = list(_genes(source, taxon)), source.path.name.casefold().replace("_", " ")
    owner = next((known.id for known in ORGANISMS if name.startswith(known.latin.casefold())), None)
    if taxon or not (owner and genes):
        return genes
    ((strain, _),) = Counter(gene.species for gene in genes).most_common(1)
    return [replace(gene, species=owner) if gene.species == strain != owner else gene for gene in genes]


def _genes(source: Source, taxon: str | None) -> Iterator[Concept]:
    header = tables.header_with(source.head(), *_NEEDED)
    if header is None:
        raise source.error(None, "no row names the columns #tax_id, GeneID and Symbol of a gene_info file.")
    columns = list(map(tables.column_key, header.names))
    taxon_column = columns.index("taxid")
    for number, line in tables.rows_below(source, header):
        if taxon and line[taxon_column : taxon_column + 1] != [taxon]:
            continue
        cells = map(str.strip, line)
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
