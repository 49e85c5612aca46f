"""The plain types that the rest of the backend passes around."""
