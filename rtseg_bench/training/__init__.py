"""Fitting and tuning segmenters so that no trace is scored by what has learned from it."""
