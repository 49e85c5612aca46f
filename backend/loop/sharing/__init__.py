"""Taking a model, with what its project adds to it, to another installation."""
