"""Ratios to other tools, each pair measured side by side in one run."""
