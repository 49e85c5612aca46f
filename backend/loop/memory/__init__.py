"""What a project remembers about terms."""
