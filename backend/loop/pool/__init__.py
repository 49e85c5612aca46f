"""The documents that await a curator, and their order."""
