"""From segmenters and predictions to results: run, score, train and sweep."""
