"""What `why not` adds to an explanation, and what `what if` says."""

from educe.messages import Wording

# Why not

HAS_FIRED = Wording("why-not.has-fired", "it has fired")
DOES_HOLD = Wording("why-not.does-hold", "it does hold")
ONLY_WAITING = Wording("why-not.only-waiting", "it needs only the rules on the agenda to fire")
FOR_CONCLUSION = Wording("why-not.for-conclusion", "for {conclusion}")
WOULD_FIRE = Wording("why-not.would-fire", "it would fire if")
WOULD_HOLD = Wording("why-not.would-hold", "it would hold if")
OR_CHANGE = Wording("why-not.or-change", "or {change}")
PERHAPS_SMALLER = Wording(
    "why-not.perhaps-smaller", "a smaller change may exist: there were too many to try them all"
)
NO_CHANGE = Wording("why-not.no-change", "no change of answers was found that would help")
NO_CHANGE_SO_FAR = Wording(
    "why-not.no-change-so-far",
    "no change of answers was found that would help, but there were too many to try them all",
)

# Remedies

FOR_CERTAIN = Wording("remedy.for-certain", "{answer} for certain")
OR_VALUES = Wording("remedy.or-values", "{answer} (or {values})")
ANY_VALUE = Wording("remedy.any-value", "{name} has any value (say {value})")
ONE_BOUND = Wording("remedy.one-bound", "{name} {bound}")
TWO_BOUNDS = Wording("remedy.two-bounds", "{name} {low} but {high}")
FOR_EXAMPLE = Wording("remedy.for-example", "{range} (say {value})")
ABOVE = Wording("remedy.above", "above {value}")
AT_LEAST = Wording("remedy.at-least", "at least {value}")
BELOW = Wording("remedy.below", "below {value}")
AT_MOST = Wording("remedy.at-most", "at most {value}")
AFTER = Wording("remedy.after", "after {value}")
ON_OR_AFTER = Wording("remedy.on-or-after", "on or after {value}")
BEFORE = Wording("remedy.before", "before {value}")
ON_OR_BEFORE = Wording("remedy.on-or-before", "on or before {value}")

# What if

BECOMES = Wording("what-if.becomes", "{before} → {after}")
READS_OTHERWISE = Wording("what-if.reads-otherwise", "would read otherwise")
MEASURE = Wording("what-if.measure", "{measure} {shares}")
IN_CONFLICT = Wording("what-if.in-conflict", "in conflict")
IN_CONFLICT_BETWEEN = Wording("what-if.in-conflict-between", "in conflict ({values})")
PROVISIONALLY = Wording("what-if.provisionally", "{belief} (provisionally {values})")
VALUES_REPEATED = Wording("what-if.values-repeated", "{belief}, with {repeats}")
WOULD_NEED = Wording("what-if.would-need", "would need")
NO_GOAL_CHANGES = Wording("what-if.no-goal-changes", "no goal would change")
ALSO = Wording("what-if.also", "also")
NOTHING_CHANGES = Wording("what-if.nothing-changes", "nothing would change")
WOULD_PRINT = Wording("what-if.would-print", "would print {line}")
WOULD_NOT_PRINT = Wording("what-if.would-not-print", "would not print {line}")
WOULD_CALL = Wording("what-if.would-call", "would call {call}")
WOULD_ASK = Wording("what-if.would-ask", "would next ask for {name}")
MORE_ACTIONS = Wording("what-if.more-actions", "… and {count} more action", "… and {count:,} more actions")
