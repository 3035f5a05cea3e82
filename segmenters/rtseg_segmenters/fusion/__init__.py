"""Several segmenters' boundaries and labels, combined."""
