"""One module a command. Each has a `register(cli)`."""
