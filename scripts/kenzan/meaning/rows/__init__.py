"""From the rows of a chain to steps, each with its problem."""
