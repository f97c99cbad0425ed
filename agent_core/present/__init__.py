"""Results as people see them: formatted cells, charts and CSV."""
