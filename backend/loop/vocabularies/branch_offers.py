"""The branch of MeSH that a label's name, or its first marks, point to."""

import re
from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass

from backend.domain.projects import Project
from backend.loop.gold.dismissing import dismiss
from backend.loop.memory.naming import label_named
from backend.loop.projects import configure
from backend.loop.suggesters.settings import ServingSettings
from backend.loop.vocabularies.lists import project_vocabularies
from backend.store import Store, taught_terms
from backend.store.review import dismissals
from corpora.concepts import standard_shapes
from corpora.text.term_keys import name_key
from model.mesh_branches import MeshBranch, branches_above, mesh_branch, tree_numbers

# What projects call the branches that MeSH calls otherwise.
_USUAL_NAMES = {
    "A": "anatomy, anatomical structure, anatomical entity, anatomical site, body part, body site, organ",
    "A11": "cell type",
    "A11.284": "cell part, cell component, cellular component, subcellular structure",
    "B": "organism",
    "C23.888": "symptom, sign, sign symptom",
    "D": "drug, medication",
    "E01": "diagnostic procedure, diagnostic test",
    "E02": "treatment, therapy, intervention, therapeutic procedure",
    "E02.319.267": "route, administration route",
    "E04": "surgery, surgical procedure",
    "E05": "method, technique",
    "E07": "device, medical device, equipment",
    "M01.060": "age group",
    "Z": "country, geographic location, geography",
}
_BY_USUAL_NAME = {name_key(name): number for number, own in _USUAL_NAMES.items() for name in own.split(", ")}
_WORD_START = re.compile(r"(?<=[a-z])(?=[A-Z])")
_SMALLEST_BRANCH = 20
# The different terms that must lie in a tree, in one of its branches, and in one of that branch's.
_LEAST_TERMS = (3, 5, 8)
_LEAST_SHARE = 0.2  # Of all the label's terms. MeSH lists few of the longer ones.
_NO_TASK = 0


@dataclass(frozen=True, slots=True)
class BranchOffer:
    """Of the label's `terms`, the branch has those that are `listed`."""

    label: str
    branch: MeshBranch
    listed: tuple[str, ...]
    terms: int


def branch_offers(store: Store, project: Project) -> list[BranchOffer]:
    """For the labels that have no vocabulary, and whose curators type no ids that a branch would take for slips."""
    vocabularies, schema = project_vocabularies(store, project), project.schema
    dependent = ServingSettings.from_schema(schema, "", ()).dependent
    bare = [
        label.name
        for label in schema.labels
        if schema.vocabularies(label) is None
        and label.name not in dependent
        and not standard_shapes(schema.standard(label))
        and not vocabularies.of(label.name).vocabularies
    ]
    with store.read() as session:
        terms = taught_terms.changed_since(session, project.id, 0) if bare else []
        declined = dismissals.every(session, project.id) if bare else set()
    offers = []
    for label in bare:
        own = [term for term in terms if term.label == label and term.is_wanted]
        has_other_ids = any(not id.startswith("MESH:") for term in own for id in term.evidence.ids)
        offer = None if has_other_ids else offer_for(label, [term.text for term in own])
        if offer and (_NO_TASK, _place(label, offer.branch.number)) not in declined:
            offers.append(offer)
    return offers


def offer_for(label: str, terms: Collection[str]) -> BranchOffer | None:
    """The name decides, unless most of the terms that MeSH has lie elsewhere."""
    above = {
        term: {branch for number in tree_numbers(term) for branch in branches_above(number)}
        for term in {name_key(term): term for term in sorted(terms, reverse=True)}.values()
    }
    counts, in_mesh = Counter(b for own in above.values() for b in own), sum(map(bool, above.values()))
    number = _named(label)
    if number is None or (in_mesh >= _LEAST_TERMS[0] and 2 * counts[number] < in_mesh):
        number = _marked(counts, max(_LEAST_SHARE * len(above), 2 / 3 * in_mesh))
    if number is None:
        return None
    listed = sorted((term for term, own in above.items() if number in own), key=str.casefold)
    return BranchOffer(label, mesh_branch(number), tuple(listed), len(above))


def answer_offer(store: Store, project: Project, label: str, number: str, *, taken: bool) -> None:
    label, number = label_named(project, label), mesh_branch(number).number
    if taken:
        configure(store, project, {"vocabularies": {label: [f"mesh/{number}"]}})
    else:
        dismiss(store, project, _NO_TASK, _place(label, number))


def _named(label: str) -> str | None:
    words = _WORD_START.sub(" ", label).casefold()
    if usual := _BY_USUAL_NAME.get(name_key(words)):
        return usual
    large = (number for number in tree_numbers(words) if mesh_branch(number).size >= _SMALLEST_BRANCH)
    return max(large, key=lambda number: mesh_branch(number).size, default=None)


def _marked(counts: Counter[str], least: float) -> str | None:
    """The tree that has most of the terms, narrowed for as long as a branch keeps nine in ten of them."""
    found = None
    for depth, enough in enumerate(_LEAST_TERMS, 1):
        below = (b for b in sorted(counts) if len(branches_above(b)) == depth and b.startswith(found or ""))
        best = max(below, key=counts.__getitem__, default=None)
        if best is None or counts[best] < max(enough, least) or mesh_branch(best).size < _SMALLEST_BRANCH:
            break
        found, least = best, 0.9 * counts[best[0]]
    return found


def _place(label: str, number: str) -> str:
    return f"{label}=mesh/{number}"
