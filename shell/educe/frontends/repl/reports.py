"""Going away: import from `educe.frontends.terminal`."""

from educe.frontends.terminal import say_faults

__all__ = ["say_faults"]
