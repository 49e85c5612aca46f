"""A vocabulary's index: one immutable file of ids, names and synonyms, named by its hash."""

import hashlib
import json
import mmap
import uuid
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import chain
from pathlib import Path
from weakref import WeakValueDictionary

import numpy as np

from corpora.concepts import id_shape, normalise
from corpora.errors import UserError
from corpora.vocabularies.dictionary import Concept
from model.card import STARTER_VOCABULARIES
from model.vocabularies.arrays import Array, NumberLists, Strings, pack, starts_of, unpack
from model.vocabularies.name_index import NameIndex
from model.vocabularies.orthologs import OrthologTable
from model.vocabularies.word_synonyms import WordSynonyms, mine_synonyms

FORMAT = 1
SUFFIX = ".vocabulary"
_REMEMBERED_IDS = 50_000


def vocabulary_file(hash: str) -> str:
    return hash + SUFFIX


class Vocabulary:
    """Made by `build` or `open`. It never changes, and threads and processes may share it.

    Concepts are kept in the order of their ids, and their names in that order too. Terms without ids come first.
    """

    def __init__(self, content: bytes | mmap.mmap, hash: str) -> None:
        self.hash, self._content = hash, content
        arrays = unpack(content)
        header = json.loads(Strings(arrays["header"])[0])
        if header["format"] > FORMAT:
            raise UserError(f"The vocabulary {hash} comes from a newer Curaloop. Upgrade to use it.")
        self.shapes = frozenset(header["shapes"])
        self.from_mentions: bool = header["from_mentions"]
        self.word_synonyms: WordSynonyms = header["word_synonyms"]
        self.index = NameIndex(arrays)
        self.ids = Strings(arrays["ids"])
        self.name_counts = arrays["name counts"]
        self.hierarchy = NumberLists(arrays, "parents")
        self._retired = Strings(arrays["retired ids"])
        self._successors = arrays["successors"]
        self.gene_traits = Strings(arrays["traits"]) if "traits" in arrays else None  # Two for each.
        self.orthologs = OrthologTable(arrays) if OrthologTable.is_in(arrays) else None
        self._rows: dict[str, int | None] = {}  # Of the ids that were lately asked for or given out.

    @classmethod
    def build(
        cls,
        concepts: Iterable[Concept],
        *,
        from_mentions: bool = False,
        orthologs: Sequence[Sequence[str]] = (),
    ) -> "Vocabulary":
        """`from_mentions` says that the names are a corpus's, which a linker has weighed already.

        `orthologs` are groups of genes, which may be those of other vocabularies.
        """
        listed = _merged(concepts)
        rows = {concept.id: row for row, concept in enumerate(listed) if concept.id}
        names = [list(dict.fromkeys((concept.name, *concept.synonyms))) for concept in listed]
        retired = {old: row for row in rows.values() for old in listed[row].retired_ids if old not in rows}
        header = {
            "format": FORMAT,
            "shapes": sorted({id_shape(normalise(id)) for id in rows}),
            "from_mentions": from_mentions,
            "word_synonyms": {} if from_mentions else mine_synonyms(names),
        }
        parents = [[rows[id] for id in dict.fromkeys(concept.parents) if id in rows] for concept in listed]
        traits = [(concept.species or "", concept.kind) for concept in listed]
        content = pack(
            {
                **({"traits": Strings.pack(chain(*traits))} if any(map(any, traits)) else {}),
                "header": Strings.pack([json.dumps(header)]),
                "ids": Strings.pack(concept.id or "" for concept in listed),
                "name counts": np.fromiter(map(len, names), np.uint32),
                "retired ids": Strings.pack(sorted(retired)),
                "successors": np.array([retired[old] for old in sorted(retired)], np.uint32),
                **NumberLists.pack("parents", parents),
                **NameIndex.pack(names),
                **(OrthologTable.pack(orthologs) if orthologs else {}),
            }
        )
        return cls(content, _hash(content))

    @staticmethod
    def open(path: Path) -> "Vocabulary":
        try:
            status = path.stat()
            return _open(path, (status.st_size, status.st_mtime_ns))
        except UserError:
            raise
        except (OSError, ValueError) as error:
            raise UserError(f"The vocabulary {path} is missing or damaged ({error}). Restore it.") from error

    def save(self, folder: Path) -> Path:
        """Write the file, unless the folder has it already. It appears whole or not at all."""
        path = folder / vocabulary_file(self.hash)
        if not path.is_file() or _hash(path.read_bytes()) != self.hash:
            folder.mkdir(parents=True, exist_ok=True)
            draft = folder / f".{uuid.uuid4().hex}"
            try:
                draft.write_bytes(self._content)
                draft.replace(path)
            finally:
                draft.unlink(missing_ok=True)
        return path

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Vocabulary) and other.hash == self.hash

    def __hash__(self) -> int:
        return hash(self.hash)

    def __len__(self) -> int:
        return len(self.name_counts)

    def __contains__(self, id: str) -> bool:
        return self._row(id) is not None

    def concepts(self) -> Iterator[Concept]:
        """The names, ids, parents, retired ids, species and kinds that it was built from."""
        retired = defaultdict(list)
        for number, row in enumerate(self._successors.tolist()):
            retired[row].append(self._retired[number])
        for row in range(len(self)):
            name, *synonyms = self._names_at(row)
            parents = tuple(self.ids[parent] for parent in self.hierarchy[row].tolist())
            species, kind = self._traits_at(row)
            yield Concept(
                name,
                self.ids[row] or None,
                tuple(synonyms),
                parents=parents,
                retired_ids=tuple(retired[row]),
                species=species or None,
                kind=kind,
            )

    def names(self, id: str) -> list[str]:
        """The preferred name and then the synonyms; none for an unknown id."""
        return [] if (row := self._row(id)) is None else self._names_at(row)

    def name(self, id: str) -> str:
        """The preferred name; empty for an unknown id."""
        return "" if (row := self._row(id)) is None else self.index.names[self._name_starts[row]]

    def owner(self, name_row: int) -> tuple[str, bool]:
        """The id of a name of the index, which is empty for a plain term, and whether it is the preferred one."""
        row = bisect_right(self._name_starts, name_row) - 1
        return self._id_at(row), self._name_starts[row] == name_row

    def successor(self, id: str) -> str | None:
        number = self._retired.find(id)
        return None if number is None else self.ids[self._successors.item(number)]

    def parents(self, id: str) -> list[str]:
        row = self._row(id)
        return [] if row is None else list(map(self._id_at, self.hierarchy[row].tolist()))

    def traits(self, id: str) -> tuple[str, str]:
        """A gene's species and kind. Other concepts have neither."""
        return self._traits_at(self._row(id))

    @cached_property
    def species(self) -> frozenset[str]:
        """Those whose genes it lists."""
        return frozenset(
            self.gene_traits.between(0, len(self.gene_traits))[::2] if self.gene_traits else ()
        ) - {""}

    def descendants(self, id: str) -> frozenset[str]:
        """A branch, with its root."""
        return frozenset(self.ids[row] for row in np.flatnonzero(self._branch(id)).tolist())

    def names_under(self, id: str) -> Array:
        """For each name of the index, whether its concept is in this branch."""
        return self._branch(id).repeat(self.name_counts)

    def _branch(self, id: str) -> Array:
        inside = np.zeros(len(self), bool)
        children = np.arange(len(self)).repeat(self.hierarchy.lengths)
        reached = np.array([] if (root := self._row(id)) is None else [root], np.intp)
        while len(reached):
            inside[reached] = True
            reached = children[inside[self.hierarchy.values] & ~inside[children]]
        return inside

    def _row(self, id: str) -> int | None:
        row = self._rows.get(id, -1)
        if row == -1:
            self._remember(id, row := self.ids.find(id) if id else None)
        return row

    def _id_at(self, row: int) -> str:
        """Its row is remembered, since an id that is given out is soon asked about."""
        if (id := self.ids[row]) and id not in self._rows:
            self._remember(id, row)
        return id

    def _remember(self, id: str, row: int | None) -> None:
        if len(self._rows) >= _REMEMBERED_IDS:
            self._rows.clear()
        self._rows[id] = row

    def _traits_at(self, row: int | None) -> tuple[str, str]:
        if row is None or self.gene_traits is None:
            return "", ""
        return self.gene_traits[2 * row], self.gene_traits[2 * row + 1]

    def _names_at(self, row: int) -> list[str]:
        return self.index.names.between(self._name_starts[row], self._name_starts[row + 1])

    @cached_property
    def name_starts(self) -> Array:
        """The row in the index of each concept's preferred name."""
        return starts_of(self.name_counts)

    @cached_property
    def _name_starts(self) -> Sequence[int]:
        return self.name_starts.data


# Those in use, by their hash and by each file that was found to have it.
_OPEN = WeakValueDictionary[object, Vocabulary]()


def _open(path: Path, stamp: tuple[int, int]) -> Vocabulary:
    if (found := _OPEN.get((path, stamp))) is None:
        content = _content(path)
        if vocabulary_file(hash := _hash(content)) != path.name:
            raise ValueError("its content has changed")
        found = _OPEN[path, stamp] = _OPEN.setdefault(hash, Vocabulary(content, hash))
    return found


def _content(path: Path) -> bytes | mmap.mmap:
    """Only the package's own files are mapped. Any other may be removed, which Windows refuses while it is mapped,
    or be copied over from a backup, which would end the process with SIGBUS."""
    if path.parent != STARTER_VOCABULARIES:
        return path.read_bytes()
    with path.open("rb") as file:
        return mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)


def _hash(content: bytes | mmap.mmap) -> str:
    return hashlib.sha256(content).hexdigest()[:32]


def _merged(concepts: Iterable[Concept]) -> list[Concept]:
    """In the order of their ids. A list that gives an id on several lines makes one concept of them."""
    terms: list[Concept] = []
    by_id: dict[str, Concept] = {}
    for concept in concepts:
        if not concept.id:
            terms.append(concept)
        elif known := by_id.get(concept.id):
            by_id[concept.id] = replace(
                known,
                synonyms=(*known.synonyms, concept.name, *concept.synonyms),
                parents=known.parents + concept.parents,
                retired_ids=known.retired_ids + concept.retired_ids,
            )
        else:
            by_id[concept.id] = concept
    return [*terms, *(by_id[id] for id in sorted(by_id))]
