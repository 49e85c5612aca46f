"""Articles as their publishers and indexes export them."""
