"""Segmenters that compare what units mean: by their embeddings, or by entailment."""
