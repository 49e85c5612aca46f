"""The real loop in a throwaway store, with a simulated curator who answers from a gold corpus."""
