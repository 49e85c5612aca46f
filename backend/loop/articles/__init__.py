"""Long articles as tasks: cutting them by section, and joining the sections again."""
