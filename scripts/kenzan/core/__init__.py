"""What every other folder speaks of: the tree of a formula, problems, verdicts and diagnostics."""
