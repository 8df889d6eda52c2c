"""Judge one problem, by a prover and a refuter that share no code."""
