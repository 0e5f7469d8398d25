"""For `check(f, inputs=draw)`: what the author's notebook and `boostlab release` share."""
