"""Guess what a page that declares nothing leaves unsaid: its givens, its premises, and whether a failure is a slip.

Each row is handed to the same reader and the same judge as a strict page's, as the one-row page that its author would
have had to write.
"""
