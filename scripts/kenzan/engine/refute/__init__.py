"""Look for a counterexample with exact and ball arithmetic. Nothing here knows of the prover or of SymPy."""
