"""Makes the table of MeSH's descriptors that ships in model/mesh_branches.

python -m benchmarks.starter.mesh_branches MESH_FILE
"""

import gzip
import sys
from pathlib import Path

from corpora.files.finding import find_sources
from corpora.text.term_keys import is_abbreviation, name_key
from corpora.vocabularies import mesh
from model.mesh_branches import TABLE


def names(record):
    """Plurals and inverted forms such as "Cell, Nerve" are found anyway, and would double the file."""
    kept = {}
    for name in sorted((record.name, *record.synonyms), key=lambda name: ("," in name, len(name))):
        kept.setdefault(name if is_abbreviation(name) else (name_key(name), name.count(" ")), name)
    return dict.fromkeys((record.name, *kept.values()))


def main():
    records = [record for source in find_sources(Path(sys.argv[1])) for record in mesh.read(source)]
    descriptors = sorted((r for r in records if r.tree_numbers), key=lambda record: min(record.tree_numbers))
    rows = (f"{r.id}\t{'|'.join(r.tree_numbers)}\t{'|'.join(names(r))}\n" for r in descriptors)
    TABLE.write_bytes(gzip.compress("".join(rows).encode(), mtime=0))
    print(f"{len(descriptors):,} descriptors in {TABLE.stat().st_size / 1e6:.1f} MB")


if __name__ == "__main__":
    main()
