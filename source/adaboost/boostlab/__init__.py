"""Helpers for the AdaBoost lab."""
