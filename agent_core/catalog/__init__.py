"""Lists the warehouses' tables, merges in what other catalogs say, and caches the result."""
