"""The work on pools."""
