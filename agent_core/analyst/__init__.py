"""Takes a question and returns its answer."""
