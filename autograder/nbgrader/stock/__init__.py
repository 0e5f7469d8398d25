"""What is left to stock nbgrader: reading its config, and taking the solutions out."""
