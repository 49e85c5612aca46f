"""Label Studio's tasks and results."""
