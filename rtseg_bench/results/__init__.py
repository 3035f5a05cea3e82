"""Saved results: their format, and reading and writing them."""
