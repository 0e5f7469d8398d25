"""The instructor's side of boostlab. It never reaches students."""
