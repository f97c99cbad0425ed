"""The long-running process behind `genbi serve`."""
