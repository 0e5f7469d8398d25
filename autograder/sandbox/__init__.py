"""Runs code that is not trusted.

The judge's side is `client`, `process`, `watchdog` and `proof`. `startup` and `child` run in the
child. All that differs between systems is in `launchers`.
"""
