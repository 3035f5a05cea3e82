"""The benchmarks whose scores or errors shaped the designs that several segmenters share."""

BASE_UNITS = ("r1-ta", "wide-rf", "science-rf")
"""The rules were written with errors on these in view; of wide-rf, only its aime2024 half."""
