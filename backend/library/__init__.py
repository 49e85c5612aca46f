"""Imported corpora, dictionaries and vectors."""
