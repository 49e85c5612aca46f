"""What Label Studio asks of Curaloop."""
