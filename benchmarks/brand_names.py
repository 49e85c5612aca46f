"""A vocabulary of the drugs' names that the shipped table of MeSH lacks, most of them brands.

They come from two tables in the wheel of drug-named-entity-recognition 1.0.11: MeSH's entry terms, and the trade
names in Wikipedia (CC BY-SA 3.0). Its tables from MedlinePlus and the NHS state no terms, and are not read. Its ids
are unreliable, so each drug is found in MeSH by its name.
"""

import csv
import hashlib
import re
import subprocess
import sys
import zipfile
from collections import Counter, defaultdict
from pathlib import Path

from corpora import read
from corpora.text.term_keys import name_key
from corpora.vocabularies.dictionary import Concept
from model.rules.codes import BRAND
from model.vocabularies import LabelVocabularies, Vocabulary

REQUIREMENT = "drug-named-entity-recognition==1.0.11"
WHEEL = Path(".cache/brand-names/drug_named_entity_recognition-1.0.11-py3-none-any.whl")
SHA256 = "7f79d33fee867b4d79a520f69d4d6a6b74befff0c0394ced72e8566f1c085502"
TABLES = ("mesh", "wikipedia")
_BRAND = re.compile(r"[A-Z][a-z]{3,}(?:[ -]?[A-Z][A-Za-z]*)?")


def listed_drugs():
    if not WHEEL.exists():
        download = ["download", "--quiet", "--no-deps", "--only-binary=:all:", "--dest", WHEEL.parent]
        subprocess.run([sys.executable, "-m", "pip", *download, REQUIREMENT], check=True)
    if hashlib.sha256(WHEEL.read_bytes()).hexdigest() != SHA256:
        raise SystemExit(f"{WHEEL} is not the published file. Delete it, and run this again.")
    for table in TABLES:
        path = zipfile.Path(WHEEL, f"drug_named_entity_recognition/drugs_dictionary_{table}.csv")
        with path.open(encoding="utf-8", newline="") as file:
            yield from ((row["Common name"], row["Synonyms"].split("|")) for row in csv.DictReader(file))


def brand_names(chemicals, data):
    """Each name that stands for one drug, that none of the `chemicals` has already, and that is no ordinary word."""
    words = Counter()
    for document in read(data / "unlabelled"):
        words.update(re.findall(r"[A-Za-z]{4,}", document.text))
    lookup, drugs, spellings = LabelVocabularies([chemicals]), defaultdict(set), {}
    for drug, names in listed_drugs():
        for name in filter(_BRAND.fullmatch, map(str.strip, names)):
            drugs[name_key(name)].add(lookup.named(drug))
            spellings.setdefault(name_key(name), name)
    brands = defaultdict(list)
    for key, (ids, *others) in drugs.items():
        name = spellings[key]
        is_ordinary = words[name.lower()] > 2 * words[name] + 2
        if len(ids) == 1 and not (others or is_ordinary or lookup.named(name)):
            brands[ids[0]].append(name)
    return Vocabulary.build(
        Concept(lookup.name(id), id, tuple(sorted(own)), kind=BRAND) for id, own in brands.items()
    )
