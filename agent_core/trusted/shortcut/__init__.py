"""Questions that need no model. One word that is not accounted for, or two readings, and it steps aside."""
