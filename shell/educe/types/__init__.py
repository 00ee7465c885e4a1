"""The values of the language and their types."""
