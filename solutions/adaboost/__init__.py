"""The reference answers. `boostlab release` copies each function into its answer cell."""
