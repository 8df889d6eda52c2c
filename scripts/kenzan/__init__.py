"""Check the mathematics that a reader sees: page -> steps -> verdicts -> report or HTML."""
