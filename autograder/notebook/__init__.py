"""The instructor's notebooks, and how a student's cells line up with them."""
