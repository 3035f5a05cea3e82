"""Loaded benchmarks, suites and folds."""
