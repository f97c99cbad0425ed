"""Charts: `choice` picks a spec, `arrange` turns the rows into what is plotted, and `drawing` makes the PNG."""
