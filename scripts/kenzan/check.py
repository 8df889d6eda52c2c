"""Check pages from Python."""

from kenzan.checking.checker import Checker
from kenzan.syntax.source import from_text

__all__ = ["Checker", "from_text"]
