"""The words of `how` and `why` for Bayesian networks."""

from educe.messages.message import Separator, Wording

NETWORK = Wording("probability.network", "the network")
NAMED_NETWORK = Wording("probability.named-network", "the network {name}")

# Findings

NO_VALUE = Wording("probability.no-value", "no value of {name}")
WITH_WEIGHT = Wording("probability.with-weight", "{state} with weight {weight}")
IMPOSSIBLE = Wording(
    "probability.impossible", "the evidence is impossible: the network gives no chance to {findings}"
)
TOGETHER_WITH = Separator("probability.together-with", " together with ")
CHANGE_A_FINDING = Wording(
    "probability.change-a-finding", "change one of these findings, or give it a cf below 1"
)
CHANGE_THE_CONDITION = Wording(
    "probability.change-the-condition", "change what follows the `|`, or one of these findings"
)

# How

PRIOR = Wording("probability.prior", "prior")
PRIOR_GIVEN = Wording("probability.prior-given", "prior, given {condition}")
POSTERIOR = Wording("probability.posterior", "posterior")
NO_FINDING = Wording("probability.no-finding", "{chances}, since there is no finding")
FINDING = Wording("probability.finding", "the finding {finding}")
ASSUMPTION = Wording("probability.assumption", "the assumption {finding}")
MORE_FINDINGS = Wording(
    "probability.more-findings", "… and {count} more finding", "… and {count:,} more findings"
)
DOES_NOT_MOVE = Wording("probability.does-not-move", "does not move it")
MOVES_IT = Wording("probability.moves-it", "moves it from {before} to {after} ({change:+.3g})")
MOVES_STATE = Wording("probability.moves-state", "moves {state} from {before} to {after} ({change:+.3g})")
BAYES_RULE = Wording("probability.bayes-rule", "Bayes' rule")
TOO_WIDE_FOR_STEPS = Wording(
    "probability.too-wide-for-steps", "the network is too wide to work out the prior and each move"
)

# The sums in a joint table

FROM_JOINT_TABLE = Wording("probability.from-joint-table", "{event}, from the joint table ({place})")
ENTRIES_OF_EVENT = Wording("probability.entries-of-event", "the entries with {event} and what is given")
ENTRIES_OF_EVIDENCE = Wording("probability.entries-of-evidence", "the entries with what is given")
QUOTIENT = Wording("probability.quotient", "{part} / {total} = {chance}")
MORE_ENTRIES = Wording("probability.more-entries", "… and {count} more entry", "… and {count:,} more entries")

# Why

CHANCE_IF = Wording("probability.chance-if", "{chance} if {answer}")
WOULD_TELL = Wording(
    "probability.would-tell", "{event} is {chance} now, and would be {answers} ({bits:.2g} bits)"
)
TELLS_JOINTLY = Wording(
    "probability.tells-jointly", "it tells nothing by itself, but may together with other answers"
)
TOO_WIDE_TO_RANK = Wording(
    "probability.too-wide-to-rank", "the network is too wide to say what it would tell"
)
