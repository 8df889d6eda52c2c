"""Run the author's figures and notebooks, again only when their inputs change."""
