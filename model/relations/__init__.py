"""Relating the concepts of a document. Suggesting needs only numpy, and never the network."""

from model.relations.relation_model import RelationModel, learn_relations

__all__ = ["RelationModel", "learn_relations"]
