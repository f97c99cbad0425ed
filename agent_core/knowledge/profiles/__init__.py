"""Facts about a table's data, measured under a role: its size, dates, keys and stored formats."""
