"""JSONL, the lossless format."""
