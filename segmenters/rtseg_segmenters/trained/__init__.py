"""Segmenters that learn from gold: `lexical-*` from words, `probe-*` also from hidden states."""
