"""The Python interface: knowledge bases, sessions and results."""
