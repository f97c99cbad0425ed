"""Explains a change in a measure with statistics: the data, the calendar, and the segments that moved."""
