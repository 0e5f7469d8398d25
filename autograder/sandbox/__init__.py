"""Runs code that is not trusted. `client` is the judge's side; the rest runs in the server."""
