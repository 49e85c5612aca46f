"""Write the hashes by which training knows the public test abstracts, whether or not their corpora were fetched.

python -m benchmarks.starter.public_test_hashes --data DIR
"""

import argparse
from pathlib import Path

from corpora import catalogue
from corpora.catalogue.held_out import PUBLIC_TESTS
from corpora.document import text_hash


def hashes(data):
    """Of each whole text, and of its abstract alone."""
    names = [name for name, entry in catalogue.ENTRIES.items() if entry.kind == "corpus"]
    tests = [document for name in names for document in catalogue.load(name, folder=data, split="test")]
    abstracts = [d.text[p.start : p.end] for d in tests for p in d.passages if p.type == "abstract"]
    return set(map(text_hash, (*(document.text for document in tests), *abstracts)))


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--data", type=Path, required=True)
    found = sorted(hashes(parser.parse_args().data))
    PUBLIC_TESTS.write_text("".join(f"{hash}\n" for hash in found), encoding="ascii")
    print(f"Wrote {len(found):,} hashes to {PUBLIC_TESTS}")


if __name__ == "__main__":
    main()
