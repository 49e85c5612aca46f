"""What Curaloop asks of Label Studio."""
