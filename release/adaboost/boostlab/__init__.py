"""Helpers for the AdaBoost lab. They need only numpy and matplotlib."""

from .selfcheck import check, needs, summary

__all__ = ["check", "needs", "summary"]
