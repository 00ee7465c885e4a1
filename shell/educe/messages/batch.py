"""The column `why` of a batch: for each goal, what decided it or what it waits for."""

from educe.messages.message import Separator, Wording

BECAUSE = Wording("batch.because", "{subject}: {grounds}")
CONFLICT = Wording("batch.conflict", "{name}: conflict between {rules}")
INHERITED_CONFLICT = Wording("batch.inherited-conflict", "{name}: conflict between its ancestors")
NO_RULE_APPLIES = Wording("batch.no-rule-applies", "{name}: none of its rules applies")
UNANSWERED = Wording("batch.unanswered", "{name}: no answer for {inputs}")
UNSETTLED = Wording("batch.unsettled", "{name}: the evidence does not settle it")
MAY_HAVE_MORE = Wording("batch.may-have-more", "{name} may have more values")
MAY_HAVE_MORE_UNANSWERED = Wording(
    "batch.may-have-more-unanswered", "{name} may have more values: no answer for {inputs}"
)
RULE_HELD = Wording("batch.rule-held", "{rule}, as {grounds}")
RULE_ALWAYS_HOLDS = Wording("batch.rule-always-holds", "{rule}, as it always holds")
BRACKETED = Wording("batch.bracketed", "({condition})")
FAILS = Wording("batch.fails", "{condition} fails")
AND_MORE = Wording("batch.and-more", "{listed} and {count} more")
PLUS = Separator("batch.plus", " + ")
