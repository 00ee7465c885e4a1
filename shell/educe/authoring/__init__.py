"""For the author of a knowledge base: tests, coverage, listings and examples to start from."""
