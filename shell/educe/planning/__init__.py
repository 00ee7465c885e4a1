"""Finds moves that reach a goal."""
