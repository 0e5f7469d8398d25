"""`boostlab mark`: the page on which people mark answers and settle holds."""
