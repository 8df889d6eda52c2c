"""What a name stands for: its scripts, its arguments, its range and what it depends on."""
