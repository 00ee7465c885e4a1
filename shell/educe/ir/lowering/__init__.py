"""Syntax to a program in which every name is resolved."""
