"""All dealings with Label Studio."""
