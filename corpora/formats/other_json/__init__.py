"""Other tools' JSON, for input: doccano's, Prodigy's, PubAnnotation's and spaCy's."""
