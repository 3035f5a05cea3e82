"""`Reader`, under the import path that the manual gives."""

from rtseg_segmenters.models.causal.reader import Reader

__all__ = ["Reader"]
