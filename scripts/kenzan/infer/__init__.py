"""Check notes that were written without kenzan, on a scope that is inferred from them."""
