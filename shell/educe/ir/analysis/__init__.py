"""The order of names and of joins, and whether every rule can run."""
