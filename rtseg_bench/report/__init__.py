"""Tables, pages and plots. They read results, never engines."""
