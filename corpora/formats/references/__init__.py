"""The exports of reference managers and literature databases, for input: a title and an abstract a document."""
