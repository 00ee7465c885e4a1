"""Reads what comes from outside: answers as Python values or as people type them, and rows of facts."""
