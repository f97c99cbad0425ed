"""The values that columns hold: which may be read, how they are sampled, and how a question finds them."""
