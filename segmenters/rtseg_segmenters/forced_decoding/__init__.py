"""Engines that cut where a language model's view of the trace shifts, and the pass they share."""
