"""Searches the inputs of a knowledge base for the best value of an expression, with a genetic algorithm."""

from educe.optimize.genetic import Settings
from educe.optimize.optimum import Optimum, optimize

__all__ = ["Optimum", "Settings", "optimize"]
