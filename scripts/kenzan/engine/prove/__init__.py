"""Prove a claim with SymPy and z3: lower it, bring it to a normal form, then try a few general tactics."""
