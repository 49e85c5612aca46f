"""The rules of the correction loop. Nothing here knows Label Studio."""
