"""Fetching papers from PubMed and PubMed Central, within NCBI's rules."""
