"""A model as one file, which takes it to another installation: a zip of its folder, with its project's part."""

import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from backend.domain.learning.versions import NO_MODEL, STARTER
from backend.domain.projects import Project
from backend.library.vocabularies import open_vocabulary, shared_folder
from backend.loop.sharing.packaged import PackagedProject
from backend.loop.suggesters.pipeline import Pipeline
from backend.loop.suggesters.serving import SuggestionService
from backend.loop.versions.models import full_version, model_folder, open_model
from backend.loop.vocabularies import project_vocabularies
from backend.store import Store
from backend.store.disk.scratch import scratch
from corpora.errors import UserError
from corpora.files.writing import new_file
from model.card import CARD_FILE
from model.vocabularies.vocabulary import Vocabulary, vocabulary_file

if TYPE_CHECKING:
    from model import Tagger

_MOST_GIGABYTES = 8
# Weights and indexes pack to about a half, and only a tiny model's lists to much less.
_MOST_EXPANSION, _TINY = 20, 10**7


@dataclass(frozen=True, slots=True)
class Package:
    """A model, and the project that it was exported from, if any. `indexes` holds that project's vocabularies."""

    tagger: "Tagger"
    project: PackagedProject | None
    indexes: Path

    def pipeline(self) -> Pipeline | None:
        return self.project.pipeline(self.tagger.card.id, self.tagger, self.indexes) if self.project else None

    def vocabularies(self) -> list[Vocabulary]:
        hashes = sorted(self.project.hashes) if self.project else ()
        return [Vocabulary.open(self.indexes / vocabulary_file(hash)) for hash in hashes]


@contextmanager
def unpacked(name: str | None) -> Iterator[str | None]:
    """A model's name as it is or, for an exported file, a folder that holds it until the block ends."""
    if not (name and (Path(name).is_file() or name.lower().endswith(".zip"))):
        yield name
        return
    with scratch() as temporary:
        yield str(_unpack(Path(name), temporary))


def open_package(store: Store, name: str | None) -> Package:
    """The model that a user names: a version, a folder, or by default the starter."""
    tagger = open_model(store, name)
    if name and name != STARTER and Path(name).is_dir():
        return Package(tagger, PackagedProject.read(Path(name)), Path(name))
    project = PackagedProject.read(model_folder(store, full_version(store, name or STARTER)))
    for hash in project.hashes if project else ():
        open_vocabulary(store, hash)
    return Package(tagger, project, shared_folder(store, tagger.card) if project else Path())


def export_version(store: Store, name: str, target: Path) -> PackagedProject | None:
    """A version that was imported with a project's part keeps it."""
    package = open_package(store, name)
    _write(target, package.tagger, package.project, package.vocabularies())
    return package.project


def export_project(store: Store, project: Project, target: Path) -> PackagedProject:
    pipeline = SuggestionService(store).pipeline(project)
    if pipeline.tagger is None or pipeline.settings.version == NO_MODEL:
        raise UserError(f"Project {project.studio_id} has no model yet. See `curaloop status`.")
    packaged, lists = PackagedProject.of(store, project, pipeline), project_vocabularies(store, project)
    indexes = [listed.index for label in project.label_names for listed in lists.of(label).vocabularies]
    _write(target, pipeline.tagger, packaged, indexes)
    return packaged


def _write(
    target: Path, tagger: "Tagger", project: PackagedProject | None, indexes: list[Vocabulary]
) -> None:
    from model.publishing import with_hashed_words

    with new_file(target) as stream, scratch() as temporary:
        with_hashed_words(tagger).save(folder := temporary / "model")
        for index in indexes:
            index.save(folder)
        if project:
            project.write(folder)
        with zipfile.ZipFile(stream, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
            for path in sorted(folder.iterdir()):
                archive.write(path, path.name)


def _unpack(path: Path, folder: Path) -> Path:
    """The model's own folder, which lies deeper if a user has unpacked the file and packed it again."""
    advice = "Give a file from `curaloop models export`."
    try:
        with zipfile.ZipFile(path) as archive:
            cards = [name for name in archive.namelist() if Path(name).name == CARD_FILE]
            if len(cards) != 1:
                raise UserError(f"{path} does not hold one model. {advice}")
            size = sum(member.file_size for member in archive.infolist())
            if size > min(_TINY + _MOST_EXPANSION * path.stat().st_size, _MOST_GIGABYTES * 10**9):
                raise UserError(f"{path} unpacks to {size / 10**6:,.0f} MB, too much for a model. {advice}")
            archive.extractall(folder)
    except FileNotFoundError:
        raise UserError(f"There is no file {path}.") from None
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError):
        raise UserError(f"{path} is no zip file, or it is damaged or incomplete. {advice}") from None
    return next(folder.rglob(CARD_FILE)).parent
