"""The roles of a relation's arguments, which BioC and brat name. Unusual ones are its `roles` attribute."""

from corpora.document import Relation


def default_roles(arguments: int) -> list[str]:
    return [f"Arg{number}" for number in range(1, arguments + 1)]


def relation_roles(relation: Relation) -> list[str]:
    roles = relation.attributes.get("roles")
    if isinstance(roles, list) and len(roles) == len(relation.arguments):
        return [str(role) for role in roles]
    return default_roles(len(relation.arguments))
