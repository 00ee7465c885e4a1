"""What editors and highlighters need to know of the language."""
