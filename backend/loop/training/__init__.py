"""When and on what a model is trained, and whether it may serve."""
