"""How groups of segmented traces differ: the work behind `analyse` and `segment --summary`."""
