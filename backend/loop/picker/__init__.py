"""What a curator means by the words typed for a concept, and the mentions for which that holds."""
