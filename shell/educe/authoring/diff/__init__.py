"""Tells which cases get another result under a new version of a knowledge base, and which rule does it."""
