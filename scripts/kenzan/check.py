"""Check pages from Python."""

from kenzan.checking.checker import Checker

__all__ = ["Checker"]
