"""Tokens, sentences, tag schemes, what counts as the same term, and finding terms."""
