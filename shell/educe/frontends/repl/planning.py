"""Going away: import from `educe.frontends.terminal`."""

from educe.frontends.terminal import Progress
from educe.frontends.terminal import say_search as show

__all__ = ["Progress", "show"]
