"""Label each unit with a natural language inference model, and cut where the label changes."""
