"""What the store keeps in files: the model store, scratch folders and backups."""
