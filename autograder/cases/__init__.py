"""Load an assignment's checks, draw their cases, and store them."""
