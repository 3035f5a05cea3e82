"""Finding and loading neural models, for every segmenter that has one."""
