"""FastHPOCR, in an environment of its own: python fast_hpo_cr.py OBO INDEX_FOLDER < texts.json > found.json"""

import contextlib
import json
import sys
from pathlib import Path

from FastHPOCR.HPOAnnotator import HPOAnnotator
from FastHPOCR.IndexHPO import IndexHPO

obo, folder = sys.argv[1], Path(sys.argv[2])
if not (folder / "hp.index").exists():
    with contextlib.redirect_stdout(sys.stderr):
        IndexHPO(obo, str(folder)).index()
annotator = HPOAnnotator(str(folder / "hp.index"))
texts = json.load(sys.stdin)
found = {
    mode: [[match.getHPOUri() for match in annotator.annotate(text, mode == "longest")] for text in texts]
    for mode in ("longest", "nested")
}
json.dump(found, sys.stdout)
