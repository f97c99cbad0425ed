"""Table metadata from catalogs into genbi's store."""
