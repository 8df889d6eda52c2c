"""A page's formula as NumPy or SymPy, for figures and notebooks."""
