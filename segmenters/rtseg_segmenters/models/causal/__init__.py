"""The one teacher-forced pass of a causal language model."""
