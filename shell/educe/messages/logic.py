"""What the provers say: verdicts, the grounds of each step, and why a search gave up."""

from educe.messages import Separator, Wording

# Where a premise comes from

PREMISE = Wording("logic.premise", "premise")
NEGATED_CONCLUSION = Wording("logic.negated-conclusion", "negated conclusion")
DEFINITION = Wording("logic.definition", "definition")
NAMED_AXIOM = Wording("logic.named-axiom", "axiom {name} ({place})")
AXIOM = Wording("logic.axiom", "the axiom at {place}")
STATED_FACT = Wording("logic.stated-fact", "the fact at {place}")
CASE_FACT = Wording("logic.case-fact", "a fact of this case")

# The steps of a refutation. The keys are the `rule` of a step in JSON.

INFERENCE_RULES = {
    "resolution": Wording("logic.resolution", "resolution {parents}"),
    "factoring": Wording("logic.factoring", "factoring {parents}"),
    "superposition": Wording("logic.superposition", "superposition {parents}"),
    "equality resolution": Wording("logic.equality-resolution", "equality resolution {parents}"),
    "equality factoring": Wording("logic.equality-factoring", "equality factoring {parents}"),
    "rewriting": Wording("logic.rewriting", "rewriting {parents}"),
    "instance": Wording("logic.instance", "instance {parents}"),
    "equality": Wording("logic.equality", "equality"),
}
WITH_UNIFIER = Wording("logic.with-unifier", "{inference} with {unifier}")
STANDS_FOR = Wording("logic.stands-for", "{name} stands for {formula}")
MORE_STEPS = Wording("logic.more-steps", "… {count} more steps")

# The steps of Wang's algorithm

CLOSED = Wording("logic.wang.closed", "closed: {formula} is on both sides")
CLOSED_LEFT = Wording("logic.wang.closed-left", "closed: {formula} is on the left")
CLOSED_RIGHT = Wording("logic.wang.closed-right", "closed: {formula} is on the right")
OPEN = Wording("logic.wang.open", "open: no proposition is on both sides")
MOVE_ACROSS = Wording("logic.wang.move-across", "move {formula} across")
REWRITE_IMPLICATION = Wording("logic.wang.rewrite-implication", "write → with ¬ and ∨")
REWRITE_EQUIVALENCE = Wording("logic.wang.rewrite-equivalence", "write ↔ as two implications")
COMMA_LEFT = Wording("logic.wang.comma-left", "∧ on the left becomes a comma")
COMMA_RIGHT = Wording("logic.wang.comma-right", "∨ on the right becomes a comma")
SPLIT_LEFT = Wording("logic.wang.split-left", "split the ∨ on the left")
SPLIT_RIGHT = Wording("logic.wang.split-right", "split the ∧ on the right")
DROP = Wording("logic.wang.drop", "drop {formula}")

# Verdicts, models and answers

PROVED = Wording("logic.proved", "proved")
REFUTED = Wording("logic.refuted", "refuted")
UNSATISFIABLE = Wording("logic.unsatisfiable", "proved: unsatisfiable")
SATISFIABLE = Wording("logic.satisfiable", "refuted: satisfiable")
GAVE_UP = Wording("logic.gave-up", "gave up: {reason}")
MODEL = Wording("logic.model", "model")
COUNTER_MODEL = Wording("logic.counter-model", "counter-model")
ASSIGNMENT = Wording("logic.assignment", "{model}: {values}")
ANY_ASSIGNMENT = Wording("logic.any-assignment", "{model}: any assignment")
STRUCTURE = Wording("logic.structure", "{model} on {domain}")
IS_TRUE = Wording("logic.is-true", "{name} is true")
IS_FALSE = Wording("logic.is-false", "{name} is false")
TRUE_OF = Wording("logic.true-of", "{name} is true of {things}")
TRUE_OF_NOTHING = Wording("logic.true-of-nothing", "{name} is true of nothing")
ANSWER = Wording("logic.answer", "answer: {values}")
ALTERNATIVES = Separator("logic.alternatives", "; or ")
OTHER_ANSWER = Wording("logic.other-answer", "also: {values}")

# Notes under a verdict

FROM_CONTRADICTION = Wording(
    "logic.from-contradiction", "The premises contradict each other, so anything follows from them."
)
MORE_ANSWERS = Wording("logic.more-answers", "There may be more answers.")
PROOF_OF_INSTANCE = Wording(
    "logic.proof-of-instance", "The proof is of {formula}, from which the conclusion follows."
)
TABLE_NOT_SHOWN = Wording(
    "logic.table-not-shown", "None of the {rows:,} rows is a counter-model. A refutation is shorter to show."
)
NO_MORE_RESOLVENTS = Wording(
    "logic.no-more-resolvents", "No new resolvent can be made, and none is the empty clause."
)
MORE_RESOLVENTS = Wording(
    "logic.more-resolvents", "Only the first {count} clauses are listed. No resolvent is the empty clause."
)
BY_PYTHON_SAT = Wording(
    "logic.by-python-sat",
    "python-sat finds the clauses unsatisfiable. With more time educe may find a proof.",
)
SATURATED = Wording(
    "logic.saturated",
    "A complete strategy saturated the clauses without a contradiction. No finite model was found.",
)

# Why a search gave up

OUT_OF_TIME = Wording("logic.out-of-time", "no answer in {seconds:g} s")
CHECK_OUT_OF_TIME = Wording("logic.check-out-of-time", "a result was found, but could not be checked in time")
OUT_OF_MEMORY = Wording("logic.out-of-memory", "the search has reached its limit of memory")
SEARCHES_TOO_LARGE = Wording("logic.searches-too-large", "every search has reached its limit of size")
PREMISE_TOO_DEEP = Wording("logic.premise-too-deep", "a premise is nested more than {limit} deep")
TERMS_TOO_DEEP = Wording("logic.terms-too-deep", "the terms have grown too deep")
TABLE_TOO_LONG = Wording(
    "logic.table-too-long", "a table of {count} propositions is too long; the limit is {limit}"
)
TREE_TOO_LONG = Wording(
    "logic.tree-too-long", "the tree has more than {limit:,} lines; Robinson's method may need far fewer"
)
REJECTED = Wording("logic.rejected", "a fault in educe: the checker rejected the result ({fault})")

# `provable` in `why` and `how`

MAY_COMPLETE_PROOF = Wording("logic.may-complete-proof", "its answer may complete the proof")
NO_PROOF_YET = Wording("logic.no-proof-yet", "no proof yet")
MAY_NEED_ANSWERS = Wording("logic.may-need-answers", "it may need these answers")
PROVER_GAVE_UP = Wording("logic.prover-gave-up", "the prover gave up")
PROVED_BY_REFUTATION = Wording("logic.proved-by-refutation", "proved by refuting its negation")
DOES_NOT_FOLLOW = Wording("logic.does-not-follow", "it does not follow")
CHECKED = Wording("logic.checked", "checked")
