"""Other tools' JSON, for input: BigBio's, doccano's, Prodigy's, PubAnnotation's and spaCy's."""
