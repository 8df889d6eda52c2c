"""What a page takes for granted: declarations, definitions and conditions."""
