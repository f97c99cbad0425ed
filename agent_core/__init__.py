"""Question in, Answer out. Knows no chat platform."""
