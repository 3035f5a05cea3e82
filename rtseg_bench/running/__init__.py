"""Getting traces through a segmenter, in this process or on a backend."""
