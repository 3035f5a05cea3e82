"""How segmenters and benchmarks are declared and found."""
