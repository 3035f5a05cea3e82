"""Reading users' files. Every error names the file, the place in it and the cause."""
