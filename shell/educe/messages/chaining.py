"""The words of the traces of forward and backward chaining."""

from educe.messages.message import Separator, Wording

INDENTED = Wording("chaining.indented", "{indent}{line}")
CUT = Wording("chaining.cut", "the trace stops here, after {count} steps")

# Forward

CYCLE = Wording("chaining.cycle", "cycle {number}")
CONFLICT_SET = Wording("chaining.conflict-set", "conflict set: {rules}")
AND_MORE = Wording("chaining.and-more", "{count} more")
WITH_BINDINGS = Wording("chaining.with-bindings", "{rule} [{bindings}]")
ONLY_ONE = Wording("chaining.only-one", "fire {rule}, the only one")
BY_PRIORITY = Wording("chaining.by-priority", "fire {rule}, which has the highest priority")
BY_PLACE = Wording("chaining.by-place", "fire {rule}, which comes first in the file")
BY_FACTS = Wording("chaining.by-facts", "fire {rule}, the first match of the first rule")
GIVES = Wording("chaining.gives", "gives {conclusion} with cf {cf}")
ADDS = Wording("chaining.adds", "adds {points} to {subject}")
POINTS = Wording("chaining.points", "{subject} += {points}")
NEW_FACT = Wording("chaining.new-fact", "new fact: {fact}")
KNOWN_ALREADY = Wording("chaining.known-already", "nothing new: {fact} is known already")
SO = Wording("chaining.so", "so {subject}: {value}")
TOO_WEAK = Wording(
    "chaining.too-weak", "so nothing follows: cf {cf} is not beyond the threshold of {threshold}"
)
FINISHED = Wording("chaining.finished", "the conflict set is empty, so forward chaining ends")
TOO_MANY = Wording("chaining.too-many", "there are more than {count} cycles, so only the outcome is listed")
FIRED_BECAUSE = Wording("chaining.fired-because", "fired {firing} ({reason})")
FIRED_ALONE = Wording("chaining.fired-alone", "fired {firing} (the only match)")

# Backward

STACK = Separator("chaining.stack", " ← ")
GOAL = Wording("chaining.goal", "goal {stack}")
TRY = Wording("chaining.try", "try {rule}: if {condition} then {conclusion}")
TRY_PLAIN = Wording("chaining.try-plain", "try {rule}: {conclusion}")
RULE_HOLDS = Wording("chaining.rule-holds", "{rule} gives {conclusion}")
RULE_HOLDS_WITH = Wording("chaining.rule-holds-with", "{rule} gives {conclusion} with cf {cf}")
RULE_FAILS = Wording("chaining.rule-fails", "{rule} fails")
RULE_UNDECIDED = Wording("chaining.rule-undecided", "{rule} is undecided")
HOLDS = Wording("chaining.holds", "✓ {test}")
HOLDS_WITH = Wording("chaining.holds-with", "✓ {test} (cf {cf})")
FAILS = Wording("chaining.fails", "✗ {test}")
UNDECIDED = Wording("chaining.undecided", "? {test}")
AS_ABOVE = Wording("chaining.as-above", "goal {goal} was worked out above")
ON_THE_STACK = Wording("chaining.on-the-stack", "goal {goal} is on the stack already, and shares its answers")
NO_RULE = Wording("chaining.no-rule", "no rule's conclusion matches it")
BY_REASONER = Wording("chaining.by-reasoner", "{name} works it out")
BY_INHERITANCE = Wording("chaining.by-inheritance", "it may be inherited along {link}")
NO_MORE_GOALS = Wording("chaining.no-more-goals", "the stack is empty, so backward chaining ends")
