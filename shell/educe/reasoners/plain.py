"""Going away: import from `plugin_solvers`."""

from educe.reasoners.plugin_solvers import PluginSolver as PluginSolver
