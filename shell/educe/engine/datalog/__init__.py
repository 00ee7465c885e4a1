"""The steps that work out concluded names, forward and backward."""
