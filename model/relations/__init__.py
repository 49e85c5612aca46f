"""Relating the concepts of a document. Suggesting needs only numpy, and never the network."""

from model.relations.learning import learn_relations
from model.relations.relation_model import RelationModel

__all__ = ["RelationModel", "learn_relations"]
