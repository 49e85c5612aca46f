"""Queries over what projects share: corpora, dictionaries, their indexes and vectors."""
