"""The lead's decisions about the gold, and its index."""
