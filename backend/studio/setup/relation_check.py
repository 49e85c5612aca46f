"""What `doctor` says of a config's relations."""

from collections.abc import Iterator

from backend.domain.projects import Project
from backend.studio.reading import config_of
from backend.studio.setup.checks import Check
from backend.studio.setup.templates import lines_advice


def check_relations(project: Project) -> Iterator[Check]:
    """Nothing is said of a project that neither has relations nor asks for them."""
    config, types = config_of(project.label_config), ", ".join(project.relation_names)
    if config is None:
        return
    if not types:
        if project.settings.relations and "relations" in project.settings.model_fields_set:
            fix = 'Add <Relations><Relation value="CID"/></Relations> to it, with your own types.'
            yield Check("relations", "warning", "They are turned on, but the label config has none.", fix)
    elif not project.schema.suggested_relations:
        fix = f"`curaloop project set {project.studio_id} --relations on` suggests and learns them."
        yield Check("relations", "ok", f"Those that curators draw are only exported: {types}.", fix)
    else:
        yield Check(
            "relations", "ok", f"They are suggested and learned: {types}.", lines_advice(project.label_config)
        )
