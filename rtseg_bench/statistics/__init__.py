"""Intervals, paired tests and ranks. All of them resample questions, not traces."""
