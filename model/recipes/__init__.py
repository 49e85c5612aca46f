"""The settings from which models are built."""
