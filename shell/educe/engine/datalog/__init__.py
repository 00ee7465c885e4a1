"""The strata that work out concluded names, forward and backward."""
