"""Steps of a usable length, from the segments of any segmenter."""
