"""Time boostlab beside stock nbgrader. Run `python -m benchmarks`."""
