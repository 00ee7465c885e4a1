"""What tests, coverage and listings say."""

from educe.messages import Wording

FAILS = Wording("test.fails", "expected {expected}, but it fails")
IS_UNKNOWN = Wording("test.unknown", "expected {expected}, but it is unknown")
OTHER_CF = Wording("test.other-cf", "expected {expected} cf {expected_cf}, but it holds with cf {cf}")
NOT_PRINTED = Wording("test.not-printed", "expected {line} to be printed, but the run printed {lines}")
NOTHING_PRINTED = Wording(
    "test.nothing-printed", "expected {line} to be printed, but the run printed nothing"
)
NO_CONFLICT = Wording("test.no-conflict", "expected a conflict on {name}, but there is none")
OPEN_CONFLICT = Wording("test.open-conflict", "open conflict: {conflict}")
REFUSED = Wording("test.refused", "the answers are refused: {message}")
NOT_REFUSED = Wording(
    "test.not-refused", "expected the answers to be refused with {expected}, but they are accepted"
)
OTHERWISE_REFUSED = Wording(
    "test.otherwise-refused",
    "expected the answers to be refused with {expected}, but they are refused with {messages}",
)
EXPECTED_GOT = Wording("test.expected-got", "{name}: expected {expected}, got {got}")
EXPECTED_CF_GOT = Wording("test.expected-cf-got", "{name}: expected cf {expected}, got cf {got}")
EXPECTS_NOTHING = Wording("test.expects-nothing", "the row expects nothing")
ONLY_BACKWARD = Wording("test.only-backward", "{failure} (only chaining backward)")

COVERAGE = Wording("coverage.fired", "the tests fired {fired:,} of {rules:,} rules")
NEVER_FIRED = Wording("coverage.never-fired", "never fired: {rule}")
REQUIREMENT_AT = Wording("coverage.requirement-at", "the requirement at {place}, which no test breaks")
RULE_FOR = Wording("coverage.rule-for", "{rule}, for {conclusion}")

NOTHING_FIRES = Wording("order.nothing-fires", "nothing can fire")
NOTHING_ELSE_FIRES = Wording("order.nothing-else-fires", "nothing else can fire")
BY_PRIORITY = Wording("order.priority", "the first has the highest priority")
BY_RECENCY = Wording("order.recency", "the first was made true by a later change than the second")
BY_SPECIFICITY = Wording("order.specificity", "the first has more tests than the second")
BY_ORDER = Wording(
    "order.file", "the first comes earlier in the file than the second, and nothing else separates them"
)
BY_NEWER_FACTS = Wording("order.newer-facts", "one change made both true, and the first has the newer facts")
