"""The span finder: branches of a network propose spans, and the rest of the document weighs them."""
