"""Taking in curators' work: what a submission means, and which state of an annotation counts."""
