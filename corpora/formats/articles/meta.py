"""The keys of `meta` that say whether, and on what terms, a paper may be used."""

# True for a paper that PubMed marks as retracted, and otherwise absent.
RETRACTED = "retracted"
# The address of a full text's licence or, where it has none, the publisher's own words.
LICENCE = "licence"
# True for a document that holds an article's body, and otherwise absent.
FULL_TEXT = "full_text"
PMCID = "pmcid"
