"""Hand the results to the tools that a course already runs on."""
