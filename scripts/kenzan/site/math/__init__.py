"""Typeset a page's formulas, with their marks, evidence and references."""
