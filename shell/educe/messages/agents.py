"""What the line of an agent's step says besides its actions."""

from educe.messages import Wording

FIRED = Wording("agent.fired", "fired {rules}")
NO_LONGER = Wording("agent.no-longer", "{goal}: no longer")
