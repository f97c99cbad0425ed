"""One page a file. Each draws itself for a `Session`."""
