"""What the notation means on its page: names, givens, probability and calculus become problems."""
