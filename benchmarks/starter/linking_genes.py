"""The genes that ship with the starter, their orthologs, and the organisms that are hosts and not microbes."""

import csv
import gzip
import re
from collections import defaultdict
from dataclasses import replace

from corpora import catalogue
from corpora.files.finding import find_sources
from corpora.vocabularies import mesh
from corpora.vocabularies.dictionary import tidy_concept
from corpora.vocabularies.organisms import ORGANISMS
from model.linking.candidates.species import HOSTS_FILE
from model.vocabularies import Vocabulary

LONGEST_SYNONYM = 50  # Characters. Longer ones are systematic names, which no two papers spell alike.
FROM_THE_TABLE = ("rat", "worm", "yeast", "arabidopsis")  # Of these there is no gene_info file at hand.
_PLACEHOLDER = re.compile(r"(?:LOC|Gm|MGC|RGD|C[GR])\d{4,}|Gm\d+|LOC\d+|AT[1-5CM]G\d+|\w+:\S+")
_VERTEBRATES = {organism.id for organism in ORGANISMS if "ammalia" in organism.group}
_ANIMALS_AND_PLANTS, _HELMINTHS = ("B01.050", "B01.650", "B01.875"), "B01.050.500.500"


def listed_genes(data, organisms, placeholder=_PLACEHOLDER):
    """Without the genes that have only a placeholder for a symbol, and without the longest synonyms."""
    for dictionary in catalogue.load_dictionaries("ncbi-gene", folder=data, organisms=organisms):
        for gene in dictionary.concepts:
            if not placeholder.fullmatch(gene.name):
                kept = (s for s in gene.synonyms if len(s) <= LONGEST_SYNONYM or s == gene.full_name)
                yield replace(gene, synonyms=tuple(kept))


def human_and_mouse(data):
    return Vocabulary.build(listed_genes(data, ("human", "mouse"), re.compile(r"(?:LOC|Gm)\d+")))


def model_organisms(data, first):
    """The genes of six more organisms, with a table of orthologs that covers the `first` index too."""
    with gzip.open(data / "ncbi-gene/orthologs.tsv.gz", "rt", encoding="utf-8") as file:
        rows = list(csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE))
    taxa = {organism.taxon: organism.id for organism in ORGANISMS if organism.name in FROM_THE_TABLE}
    genes = [gene for gene in listed_genes(data, ("zebrafish", "fly")) if gene.kind != "pseudo"]
    for row in rows:
        if row["taxon"] in taxa and row["symbol"] and not _PLACEHOLDER.fullmatch(row["symbol"]):
            names = (name for name in row["synonyms"].split("|") if not _PLACEHOLDER.fullmatch(name))
            genes.append(
                tidy_concept(row["symbol"], f"NCBIGene:{row['id']}", names, species=taxa[row["taxon"]])
            )
    # A fly's gene may have hundreds of synonyms, many of them a letter or two.
    genes = [replace(g, synonyms=tuple(s for s in g.synonyms if _is_telling(s))) for g in genes]
    humans = {
        f"NCBIGene:{row['id']}": [f"NCBIGene:{n}" for n in row["human"].split("|") if n] for row in rows
    }
    return Vocabulary.build(genes, orthologs=ortholog_groups([*first.concepts(), *genes], humans))


def _is_telling(synonym):
    return len(synonym) > 2 and not _PLACEHOLDER.fullmatch(synonym) and "\\" not in synonym


def ortholog_groups(genes, humans):
    """Each human gene, then the one gene of each species that has its symbol or else is its only ortholog.

    Outside the vertebrates a shared symbol is chance, so a gene that is left over there is a group of its own.
    """
    symbols = {gene.id: gene.name.casefold() for gene in genes}
    rivals = defaultdict(list)
    for gene in genes:
        own = [human for human in humans.get(gene.id, ()) if human in symbols]
        if len(own := [human for human in own if symbols[human] == symbols[gene.id]] or own) == 1:
            rivals[own[0], gene.species].append(gene.id)
    groups = {}
    for (human, _), ids in rivals.items():
        if len(ids := [id for id in ids if symbols[id] == symbols[human]] or ids) == 1:
            groups.setdefault(human, [human]).append(ids[0])
    grouped = {id for group in groups.values() for id in group}
    return [
        *groups.values(),
        *([g.id] for g in genes if g.id not in grouped and g.species not in _VERTEBRATES),
    ]


def write_hosts(data):
    """The taxa of MeSH's animals, without the parasitic worms, and of its plants."""
    records = [record for source in find_sources(data / "mesh/mesh.tsv.gz") for record in mesh.read(source)]
    trees = {record.id: record.tree_numbers for record in records}
    hosts = set()
    for record in records:
        numbers = record.tree_numbers or [
            n for id in record.mapped_to if record.taxa for n in trees.get(id, ())
        ]
        if any(n.startswith(_ANIMALS_AND_PLANTS) for n in numbers) and not any(
            n.startswith(_HELMINTHS) for n in numbers
        ):
            hosts.update(map(int, record.taxa))
    HOSTS_FILE.write_text("".join(f"{number}\n" for number in sorted(hosts)), encoding="ascii")
