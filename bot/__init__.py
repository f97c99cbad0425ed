"""What people start, and the wire to each surface. Translates only."""
