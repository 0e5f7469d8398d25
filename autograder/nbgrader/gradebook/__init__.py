"""nbgrader's gradebook, which holds all that people decide. Its modules take seconds to import."""
