"""What was asked and what people thought of it: threads, usage and reviews."""
