"""ChemDisGene's abstracts (Zhang et al. 2022, CC0), with their relations as directions of effect."""

import gzip
from collections import defaultdict
from dataclasses import replace

import corpora
from corpora.concepts import normalise
from corpora.document import Relation
from corpora.files.options import ignore_warning
from corpora.relations import mentions_by_concept

# People checked the first part's relations. The others' are the Comparative Toxicogenomics Database's.
PARTS = {
    "abstracts.txt.gz": ("approved_relns_ctd_v0.tsv.gz", "approved_relns_new_v0.tsv.gz"),
    "dev_abstracts.txt.gz": ("dev_relationships.tsv.gz",),
    "test_abstracts.txt.gz": ("test_relationships.tsv.gz",),
}
UP, DOWN = "Positive_Correlation", "Negative_Correlation"
TYPES = (UP, DOWN, "Bind", "Association")
LABELS = ("Chemical", "Disease", "Gene")


def effect(name):
    if "increases" in name or name.replace("^", "_") == "chem_disease:marker/mechanism":
        return UP
    if "decreases" in name or "therapeutic" in name:
        return DOWN
    return "Bind" if "binding" in name else "Association"


def read_chemdisgene(data):
    """Those that mention both ends of a relation."""
    for texts, tables in PARTS.items():
        stated = defaultdict(set)
        for table in tables:
            with gzip.open(data / "chemdisgene" / table, "rt") as lines:
                for pmid, name, *ends in (line.split() for line in lines):
                    stated[pmid].add((effect(name), tuple(normalise(end, "Gene") for end in ends)))
        for document in corpora.read(data / "chemdisgene" / texts, skip_mismatches=True, warn=ignore_warning):
            spans = tuple(span for span in document.spans if span.label in LABELS)
            document = replace(document, spans=spans, split=None, relation_types=TYPES)
            mentioned = mentions_by_concept(document).keys()
            relations = tuple(
                Relation(*own) for own in sorted(stated[document.id]) if mentioned >= set(own[1])
            )
            if relations:
                yield replace(document, relations=relations)
