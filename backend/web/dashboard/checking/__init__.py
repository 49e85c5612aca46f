"""The pages on which finished work is compared, searched and mended."""
