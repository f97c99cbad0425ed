"""What is known about the data, and the part of it that each role may see."""
