"""What a search says of its result."""

from educe.messages import Wording

NO_PLAN = Wording("plan.none", "no sequence of moves reaches the goal")
NO_SURE_PLAN = Wording("plan.none-sure", "no plan without a loop reaches the goal whatever happens")
TOO_LONG = Wording("plan.too-long", "there is a plan, but written out it has more than {steps:,} moves")
TOO_DEEPLY_BRANCHED = Wording(
    "plan.too-deeply-branched", "there is a plan, but its branches nest too deeply to write"
)
DEAD_END = Wording(
    "plan.dead-end", "it walked into a dead end at {state}, from where no move leads anywhere new"
)
WORST_CASE = Wording("plan.worst-case", "cost {cost} at worst")
TOO_DEEP = Wording("plan.depth-limit", "there is no plan of at most {depth} moves, and it looked no deeper")
NODE_LIMIT = Wording("plan.node-limit", "it reached the limit of {nodes:,} nodes")
TIME_LIMIT = Wording("plan.time-limit", "it reached the limit of {seconds:g} seconds")
MEMORY_LIMIT = Wording("plan.memory-limit", "it reached the limit of {megabytes:g} MB")
STUCK = Wording(
    "plan.stuck", "it was still stuck after {restarts} restarts; the least estimate it reached was {least}"
)
COOLED = Wording(
    "plan.cooled", "it cooled {rounds} times without a goal; the least estimate it reached was {least}"
)

THE_GOAL = Wording("plan.the-goal", "the goal")
THE_MOVE = Wording("plan.the-move", "move {name}")
IN_MOVE = Wording("plan.in-move", "in move {name} ({place}): {cause}")
UNANSWERED = Wording("plan.unanswered", "{conditions} could not always be judged (no answer for {inputs})")
UNCERTAIN = Wording(
    "plan.uncertain", "{conditions} could not always be judged (a fact is missing or uncertain)"
)

OTHER_PLANS = Wording("plan.other-plans", "{cause}, so there may be other plans")
OVERSHOOT = Wording(
    "plan.overshoot",
    "the estimate overshoots: it is {estimate} at {state}, from where the goal can be reached for {cost}",
)
PERHAPS_DEARER = Wording("plan.perhaps-dearer", "{cause}, so this plan may not be the cheapest")
ESTIMATE_MISSING = Wording(
    "plan.estimate-missing", "the estimate had no value in some states, where 0 stood in for it"
)
TRACE_CUT = Wording("plan.trace-cut", "the trace stops after {steps} steps")
SAMPLING_CUT = Wording("plan.sampling-cut", "sampling stopped early: {cause}")

FOUND = Wording(
    "plan.found",
    "{count} move, cost {cost}, ending with {end}",
    "{count:,} moves, cost {cost}, ending with {end}",
)
ALREADY_THERE = Wording("plan.already-there", "The goal already holds: no moves, cost 0")
NOT_FOUND = Wording("plan.not-found", "No plan: {cause}")
GAVE_UP = Wording("plan.gave-up", "Gave up: {cause}")
WORK = Wording(
    "plan.work",
    "{search}: {count} node expanded, largest frontier {frontier:,}",
    "{search}: {count:,} nodes expanded, largest frontier {frontier:,}",
)
COST = Wording("plan.cost", "cost {cost}")
NOTE = Wording("plan.note", "note: {note}")
TRACE_STEP = Wording("plan.trace-step", "step {number}")
TRACE_STEP_WITHIN = Wording("plan.trace-step-within", "step {number}, depth limit {depth}")
TRACE_STEP_FORWARD = Wording("plan.trace-step-forward", "step {number}, forward from the start")
TRACE_STEP_BACKWARD = Wording("plan.trace-step-backward", "step {number}, backward from the goal")
TRACE_STEP_AT = Wording("plan.trace-step-at", "step {number}, temperature {temperature}")
MORE_NODES = Wording("plan.more-nodes", "… and {more:,} more")

ADMISSIBLE = Wording("estimate.admissible", "admissible: {verdict}")
CONSISTENT = Wording("estimate.consistent", "consistent: {verdict}")
HOLDS = Wording("estimate.holds", "yes")
FAILS = Wording("estimate.fails", "no; {cause}")
NOT_SETTLED = Wording("estimate.not-settled", "not settled; no fault was found")
INCONSISTENCY = Wording(
    "estimate.inconsistency",
    "the estimate falls from {estimate} ({state}) to {next_estimate} ({next_state}), but {move} costs only {cost}",
)
NOT_ZERO_AT_GOAL = Wording("estimate.not-zero-at-goal", "the estimate is not 0 at every goal")
ALL_STATES = Wording(
    "estimate.all-states", "checked the {count} reachable state", "checked all {count:,} reachable states"
)
SOME_STATES = Wording(
    "estimate.some-states", "checked only {count} state: {cause}", "checked only {count:,} states: {cause}"
)
