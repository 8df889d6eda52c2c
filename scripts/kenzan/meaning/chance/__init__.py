"""Probability: densities, laws, moments and events, written out as the sums and integrals that the engines know."""
