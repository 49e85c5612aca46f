"""Connecting to a Label Studio, checking the connection, and starting one for the demo."""
