"""The measures, one a file. `catalogue` lists them."""
