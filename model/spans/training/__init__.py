"""Training the span finder."""
