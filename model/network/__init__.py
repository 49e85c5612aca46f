"""The encoders, the CRF, decoding, and the ways to run them."""
