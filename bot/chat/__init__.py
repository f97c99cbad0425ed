"""The chat platforms. Each adapter only translates between its platform and `handlers`."""
