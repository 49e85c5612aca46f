"""From annotated documents to a tagger."""
