"""Users' own traces: reading them, finding the reasoning, and writing segments."""
