"""What the network is told about a text."""
