"""brat's standoff files."""
