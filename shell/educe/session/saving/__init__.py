"""A session apart from its knowledge base: for `save` and `resume`, and for a reload."""
