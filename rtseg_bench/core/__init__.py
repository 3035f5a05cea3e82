"""Traces, segments, schemas and errors: what every other part builds on."""
