"""Reading a public vocabulary as one dictionary for each label or organism."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import UTC, datetime
from itertools import chain
from pathlib import Path

from corpora.catalogue.entries import NCBI_GENE, PublicSource, PublishedFile, find_entry
from corpora.catalogue.files import Origin
from corpora.concepts import normalise
from corpora.errors import UserError
from corpora.files.finding import find_sources
from corpora.files.sources import Source
from corpora.progress import Progress, silent
from corpora.vocabularies import cellosaurus, mesh, ncbi_gene
from corpora.vocabularies.dictionary import Dictionary
from corpora.vocabularies.organisms import ORGANISMS
from corpora.vocabularies.reading import read_sources

_MESH_PARTS = {"Disease": "mesh-diseases", "Chemical": "mesh-chemicals", "Species": "mesh-species"}
_GENE_INFO = r"\.gene_info(\.gz)?"


def load_dictionaries(
    name: str,
    *,
    folder: str | Path | None = None,
    organisms: Sequence[str] = (),
    cache: Path | None = None,
    mirror: str | None = None,
    progress: Progress = silent,
) -> list[Dictionary]:
    """The dictionaries of a public vocabulary, from the files under `folder` or else by downloading them.

    NCBI Gene gives one for each of `organisms`. By default those are all under `folder`, or human and mouse.
    """
    entry, origin = find_entry(name, "dictionary"), Origin(folder, cache, mirror, progress)
    if entry.format == "mesh":
        found = _mesh(entry, origin)
    elif entry.format == "gene-info":
        present = [re.sub(_GENE_INFO, "", path.name) for path in origin.matching(rf"(?!All_).+{_GENE_INFO}")]
        found = [_genes(entry, origin, organism) for organism in organisms or present or ("human", "mouse")]
    elif entry.format == "cellosaurus":
        found = [_cell_lines(entry, origin)]
    else:
        sources = origin.sources(entry.files[0])
        found = [read_sources(sources, name=entry.name, label=entry.labels[0], format=entry.format)]
    if not any(dictionary.concepts for dictionary in found):
        raise UserError(f"The file for {entry.name} holds no terms. Get it in a browser, and use --from.")
    return list({dictionary.name: dictionary for dictionary in found if dictionary.concepts}.values())


def load_dictionary(name: str, *, folder: str | Path | None = None) -> Dictionary:
    """A public vocabulary that is a single dictionary, as MEDIC and HPO are."""
    (dictionary,) = load_dictionaries(name, folder=folder)
    return dictionary


def _mesh(entry: PublicSource, origin: Origin) -> list[Dictionary]:
    records: list[mesh.MeshRecord] = []
    release = ""
    for source in _mesh_sources(entry, origin):
        origin.progress(f"Reading {source.path.name}", 0, None)
        records += mesh.read(source)
        release = mesh.release(source)
    return [
        Dictionary(_MESH_PARTS[label], label, part, release) for label, part in mesh.by_label(records).items()
    ]


def _mesh_sources(entry: PublicSource, origin: Origin) -> Iterator[Source]:
    if origin.folder is not None:
        packed = r"(\.xml)?(\.gz|\.zip)?"
        if descriptors := origin.matching(rf"desc\d{{4}}{packed}"):
            year = descriptors[-1].name[4:8]
            if not (supplements := origin.matching(f"supp{year}{packed}")):
                raise UserError(
                    f"There is no supp{year}.gz under {origin.folder}. MeSH needs both of its files."
                )
            return chain(find_sources(descriptors[-1]), find_sources(supplements[-1]))
        if tables := origin.matching(r"mesh\.tsv(\.gz)?"):
            return find_sources(tables[0])

    def of_year(year: int) -> Iterator[Source]:
        return chain(*[origin.sources(replace(file, url=file.url.format(year=year))) for file in entry.files])

    today = datetime.now(UTC)
    try:
        return of_year(today.year)
    except UserError as error:
        # Late in the year, NLM puts the next release in this one's place.
        try:
            return of_year(today.year + 1)
        except UserError:
            raise error from None


def _cell_lines(entry: PublicSource, origin: Origin) -> Dictionary:
    """From the publisher's ontology or, in a folder that lacks it, from a table of its names."""
    tables = origin.matching(r"cellosaurus\.tsv(\.gz)?")
    if tables and not origin.matching(r"cellosaurus\.obo(\.gz)?"):
        listed = chain(*map(cellosaurus.read, find_sources(tables[0])))
        found = Dictionary(entry.name, entry.labels[0], tuple(listed))
    else:
        sources = origin.sources(entry.files[0])
        found = read_sources(sources, name=entry.name, label=entry.labels[0], format="obo")
    return replace(found, concepts=tuple(map(cellosaurus.with_plain_names, found.concepts)))


def _genes(entry: PublicSource, origin: Origin, organism: str) -> Dictionary:
    """An organism is given by its common name, its Latin name or its number in NCBI Taxonomy."""
    typed = re.sub(r"[\s_]+", "_", normalise(organism, "Species").removeprefix("NCBITaxon:")).lower()
    with_files = [known for known in ORGANISMS if known.group]
    for known in with_files:
        latin = known.latin.replace(" ", "_")
        if typed in (known.name, known.taxon, latin.lower()):
            file = PublishedFile(f"{NCBI_GENE}/{known.group}/{latin}.gene_info.gz", None)
            typed, sources = latin.lower(), origin.sources(file)
            break
    else:
        if own := origin.matching(re.escape(typed) + _GENE_INFO):
            sources = find_sources(own[0])
        elif typed.isdigit():
            files = origin.matching(f".+{_GENE_INFO}")
            sources = chain(*map(find_sources, files)) if files else origin.sources(entry.files[0])
        else:
            raise UserError(
                f"Give the organism {organism!r} by its number in NCBI Taxonomy, as 9544 is the rhesus macaque. "
                f"These are known by name: {', '.join(known.name for known in with_files)}."
            )
    taxon = typed if typed.isdigit() else None
    genes = {gene.id: gene for source in sources for gene in ncbi_gene.read(source, taxon=taxon)}.values()
    if not genes:
        raise UserError(f"NCBI Gene's files have no genes of the organism {organism!r}.")
    # An organism's file also has a few genes of its subspecies, such as the Neanderthals'.
    ((species, _),) = Counter(gene.species for gene in genes).most_common(1)
    name = f"{entry.name}-{typed.replace('_', '-')}"
    return Dictionary(name, entry.labels[0], tuple(gene for gene in genes if gene.species == species))
