"""The order of work: earlier results, the cache, the workers and the reports."""
