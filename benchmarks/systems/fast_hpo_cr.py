"""FastHPOCR, in an environment of its own: python fast_hpo_cr.py OBO INDEX_FOLDER < texts.json > found.json"""

import contextlib
import json
import sys
from collections import defaultdict
from pathlib import Path

from FastHPOCR.cr.CRIndexKB import CRIndexKB
from FastHPOCR.HPOAnnotator import HPOAnnotator
from FastHPOCR.IndexHPO import IndexHPO

members = defaultdict(list)


def cluster_members(_, cluster, clusters):
    """The same lists as FastHPOCR's own method, which reads all its words again for every cluster."""
    if not members:
        for token, own in clusters.items():
            members[own].append(token)
    return list(members[cluster])


CRIndexKB.compileClusterList = cluster_members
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
