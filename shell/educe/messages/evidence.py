"""The words of `how` and `why` for Dempster and Shafer's theory of evidence."""

from educe.messages.message import Wording

DEMPSTERS_RULE = Wording("evidence.dempsters-rule", "Dempster's rule")

# Sets and their masses

ANYTHING = Wording("evidence.anything", "anything")
ALL_BUT = Wording("evidence.all-but", "all but {values}")
CONFLICT = Wording("evidence.conflict", "conflict")
NO_SET = Wording("evidence.no-set", "none")
AND_MORE_SETS = Wording("evidence.and-more-sets", "{masses}, and {count:,} more sets")

# Rules

WOULD_GIVE = Wording("evidence.would-give", "{rule} would give the mass {masses}")
GIVES = Wording("evidence.gives", "gives {masses}")
GIVES_AT_STRENGTH = Wording("evidence.gives-at-strength", "gives {masses}, at strength {strength}")
GIVES_NOTHING_YET = Wording("evidence.gives-nothing-yet", "gives nothing yet")
MORE_UNDECIDED = Wording(
    "evidence.more-undecided", "… and {count} more undecided rule", "… and {count:,} more undecided rules"
)

# Combination

INTERSECTION = Wording("evidence.intersection", "{first} ∩ {second} = {common}")
MORE_PRODUCTS = Wording(
    "evidence.more-products", "… and {count} more product", "… and {count:,} more products"
)
NORMALISED = Wording("evidence.normalised", "{masses}, after dividing by 1 - {conflict}")
INTERVALS = Wording("evidence.intervals", "from belief to plausibility")
INTERVAL = Wording("evidence.interval", "{value} {belief} to {plausibility}")
WITH_CONFLICT = Wording("evidence.with-conflict", "{intervals}; conflict {conflict}")
RULE_GIVES = Wording("evidence.rule-gives", "{rule} gives {masses}")
TOTAL_CONFLICT = Wording("evidence.total-conflict", "the evidence on `{name}` is in total conflict: {rules}")
LEAVE_SOME_DOUBT = Wording(
    "evidence.leave-some-doubt", "let the masses of one of these rules sum to less than 1"
)

# `belief` and `plausibility`

EVIDENCE_ON = Wording("evidence.evidence-on", "the evidence on {name}")
SETS_WITHIN = Wording("evidence.sets-within", "the masses of the sets within {hypotheses}")
SETS_THAT_MEET = Wording("evidence.sets-that-meet", "the masses of the sets that meet {hypotheses}")
