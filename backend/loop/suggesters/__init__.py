"""Making the suggestions that curators see."""
