"""Finding and loading neural models, for every engine that has one."""
