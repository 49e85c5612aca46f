"""Finding, unpacking, recognising, reading and writing files."""
