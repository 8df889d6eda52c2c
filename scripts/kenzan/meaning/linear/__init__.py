"""The shapes of vectors and matrices, and what arithmetic means for them."""
