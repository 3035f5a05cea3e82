"""Steps for training: between a tokenizer's tokens, and of a usable length."""
