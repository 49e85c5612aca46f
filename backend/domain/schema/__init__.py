"""What a project annotates: its labels, choices and types of relation, and what each name for one of them means."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from datetime import datetime
from functools import cached_property

from backend.domain.project_settings import ProjectSettings
from backend.domain.schema.screening import Screening, screening_among
from corpora.document import RelationRule, RelationRules
from corpora.errors import UserError
from corpora.formats.label_studio.controls import ConfigError, Control, controls_of
from corpora.labels import BIORED_TYPES, STANDARD_LABELS, looked_up, spelled, standard_label
from corpora.relations import BIORED_RELATION_TYPES, CID, rule_of, standard_type, type_named


@dataclass(frozen=True, slots=True)
class Label:
    """A label of the config, or one of its types of relation.

    `since` is when it was added, unless it has always been there. `former` has the names that
    `project set --rename` has joined to it.
    """

    name: str
    alias: str | None = None
    since: datetime | None = None
    former: tuple[str, ...] = ()

    @property
    def names(self) -> tuple[str, ...]:
        """All that a setting or a model may call it, its own name first."""
        return tuple(filter(None, (self.name, self.alias, *self.former)))


@dataclass(frozen=True)
class Schema:
    """A label config's labels, types of relation and choices, under a project's settings."""

    labels: tuple[Label, ...]
    settings: ProjectSettings = field(default_factory=ProjectSettings)
    relation_types: tuple[Label, ...] = ()
    config: str = ""

    def label(self, typed: str) -> str | None:
        """The label that has this name, alias or former name, in any case."""
        return looked_up(_by_name(self.labels), typed)

    def relation_type(self, typed: str) -> str | None:
        names = _by_name(self.relation_types)
        return names.get(type_named(typed.strip(), names) or "")

    def among(self, typed: Iterable[str]) -> tuple[str, ...]:
        """The labels that a setting lists, in the config's order."""
        listed = dict.fromkeys(typed, True)
        return tuple(label.name for label in self.labels if looked_up(listed, *label.names))

    def heads(self, known: Iterable[str]) -> dict[str, str]:
        """For each label, its head: the mapped one, or a `known` one by name or alias in any case, or itself.

        A name of BioRED's takes the standard label's head, unless another label has it. A head of that very name comes
        first, since it holds what was learned for the label, as in a model that was trained from nothing.
        """
        given = self.settings.label_map
        # Of two heads that differ only in case, the first serves both.
        known = tuple(known)
        heads = {name: next(head for head in known if spelled(head, [name])) for name in known}
        # "Disease=Illness" can only mean "Illness=Disease" where Illness is the project's label.
        mapped = {to: name for name, to in given.items() if not self.label(name) and not spelled(to, given)}
        result, unmatched = {}, []
        for label in self.labels:
            if wanted := looked_up(mapped | given, *label.names):
                result[label.name] = looked_up(heads, wanted) or wanted
            elif same := looked_up(heads, *label.names):
                result[label.name] = same
            else:
                result[label.name] = label.name
                unmatched.append(label)
        for label in unmatched:
            # Other corpora's types, such as SNP, are narrower than a standard label, so they cannot stand for it.
            standard = (looked_up(heads, looked_up(BIORED_TYPES, name) or "") for name in label.names)
            result[label.name] = next((h for h in standard if h and h not in result.values()), label.name)
        return result

    def standard(self, label: Label) -> str:
        """The standard label whose ids it takes, or else its head. The config may no longer have it."""
        schema = self if label in self.labels else replace(self, labels=(*self.labels, label))
        head = schema._standard_heads[label.name]
        names = map(standard_label, label.names if head == label.name else (head,))
        return next((name for name in names if name in STANDARD_LABELS), head)

    def vocabularies(self, label: Label) -> tuple[str, ...] | None:
        """Those that are set for it, if any are."""
        return looked_up(self.settings.vocabularies, *label.names, self.standard(label))

    @property
    def priority(self) -> tuple[str, ...]:
        """The labels that come before the others, in order. Those that are set come before the default's.

        That is the phenotypes', since a model that knows only diseases takes most phenotypes for those.
        """
        usual = (label.name for label in self.labels if self.standard(label) == "Phenotype")
        return tuple(dict.fromkeys((*filter(None, map(self.label, self.settings.priority)), *usual)))

    @cached_property
    def meanings(self) -> dict[str, str]:
        """Each label's name in the standard types' rules."""
        return {label: standard_label(head) for label, head in self._standard_heads.items()}

    @property
    def choices(self) -> tuple[str, ...]:
        """The names of the answers, about a mention or the document, that are chosen from a list."""
        try:
            return controls_of(self.config).choices
        except ConfigError:
            return ()

    @property
    def suggested_choices(self) -> dict[str, Control]:
        """Those of the choices that both screens can show, by name. They are suggested and learned."""
        return {c.name: c for c in controls_of(self.config).known if c.options} if self.choices else {}

    @cached_property
    def screening(self) -> Screening | None:
        return screening_among(self.suggested_choices.values())

    @property
    def only_screens(self) -> bool:
        """Whether its whole work is to find the relevant papers, which then come first."""
        return bool(self.screening) and not self.labels

    @property
    def only_answers(self) -> bool:
        """Whether it has a choice on the document, and no label."""
        return not self.labels and any(not choice.per_mention for choice in self.suggested_choices.values())

    @property
    def is_empty(self) -> bool:
        """Whether there is nothing to suggest or learn, as before the config has been read."""
        return not (self.labels or self.only_answers)

    @property
    def suggested_relations(self) -> tuple[Label, ...]:
        """The types that are suggested and learned."""
        return self.relation_types if self.settings.relations else ()

    @property
    def relation_heads(self) -> dict[str, str]:
        """For each suggested type, the model's name: the mapped one, or the standard one that it spells, or itself."""

        def head(type: Label) -> str:
            standard = (name for name in type.names if standard_type(name) in (CID, *BIORED_RELATION_TYPES))
            return standard_type(looked_up(self.settings.label_map, *type.names) or next(standard, type.name))

        return {type.name: head(type) for type in self.suggested_relations}

    @cached_property
    def relation_rules(self) -> RelationRules:
        """Those that the settings state. A type's labels bind it only while the config has them all."""

        def key(typed: str) -> str:
            return standard_type(self.relation_type(typed) or typed)

        listed: dict[str, list[tuple[str, str] | None]] = {}
        for typed, joins in self.settings.relation_labels.items():
            listed.setdefault(key(typed), []).extend(map(self.joined, joins))
        joined = {
            type: tuple(dict.fromkeys(filter(None, own))) for type, own in listed.items() if own and all(own)
        }
        undirected = dict.fromkeys(map(key, self.settings.undirected))
        return {
            type: RelationRule(rule_of(type).directed and type not in undirected, joined.get(type, ()))
            for type in (*joined, *undirected)
        }

    def rule(self, type: str) -> RelationRule:
        """The type's stated rule, or else the standard one in the project's labels."""
        if stated := self.relation_rules.get(standard_type(type)):
            return stated
        own, rule = {meaning: label for label, meaning in self.meanings.items()}, rule_of(type)
        return replace(rule, joins=tuple((own[a], own[b]) for a, b in rule.joins if a in own and b in own))

    def joined(self, typed: str) -> tuple[str, str] | None:
        """The two labels of `LABEL:LABEL`, either of which may have a colon in its name."""
        cuts = ((self.label(typed[:n]), self.label(typed[n + 1 :])) for n, c in enumerate(typed) if c == ":")
        return next(((first, second) for first, second in cuts if first and second), None)

    def check(self, given: ProjectSettings) -> None:
        """Refuse settings that name what the config lacks."""
        for names, purpose in ((given.favour, "favour"), (given.priority, "give priority to")):
            if unknown := [name for name in names if not self.label(name)]:
                labels = ", ".join(label.name for label in self.labels)
                raise UserError(f"There is no label {unknown[0]!r} to {purpose}. The labels are: {labels}.")
        if problem := next(self._unmatched_rules(given), None):
            raise UserError(problem)

    def unmatched_settings(self) -> Iterator[str]:
        """What to tell the lead about each setting that names nothing in the config."""
        settings = self.settings
        for pair in settings.label_map.items():
            if not any(self.label(name) or self.relation_type(name) for name in pair):
                yield f"The label map's {'='.join(pair)} names none of the project's labels."
        standard = [*map(standard_label, (*_by_name(self.labels), *settings.label_map.values()))]
        for label in settings.vocabularies:
            if not (self.label(label) or spelled(label, standard)):
                yield f"Vocabularies are set for {label!r}, which is none of the project's labels."
        yield from self._unmatched_rules(settings)

    def _unmatched_rules(self, given: ProjectSettings) -> Iterator[str]:
        labels, types = (", ".join(own.name for own in some) for some in (self.labels, self.relation_types))
        joining = {type: joins for type, joins in given.relation_labels.items() if joins}
        for type in dict.fromkeys((*joining, *given.undirected)):
            if not self.relation_type(type):
                yield f"The label config has no relation {type!r}. It has: {types or 'none'}."
            for join in joining.get(type, ()):
                if not self.joined(join):
                    yield f"{type} cannot join {join!r}. Give two of the config's labels: {labels}."

    @cached_property
    def _standard_heads(self) -> dict[str, str]:
        return self.heads(STANDARD_LABELS)


def _by_name(labels: tuple[Label, ...]) -> Mapping[str, str]:
    """A label's own name comes before another's alias."""
    found = {label.name: label.name for label in labels}
    return found | {name: label.name for label in labels for name in label.names if name not in found}
