"""What is decided by rule around the network."""
