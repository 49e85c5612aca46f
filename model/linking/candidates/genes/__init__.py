"""The candidates of genes, whose ids depend on their species."""
