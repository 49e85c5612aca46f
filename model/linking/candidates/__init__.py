"""Retrieving a mention's candidate concepts, with the evidence that ranks them."""
