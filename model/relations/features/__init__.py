"""What the relation model reads of each pair of concepts."""
