"""What takes the place of nbgrader's own commands. These stand above the rest of the engine."""
