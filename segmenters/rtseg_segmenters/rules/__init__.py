"""Segmenters that need no model."""
