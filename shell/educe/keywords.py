"""The words of the language, listed once for the printer, the hints, completion and highlighting.

A test ties this list to `grammar/language.lark`.
"""

STATEMENTS = {
    "ask": 'ask age: number 0..120 "How old are you?".',
    "attribute": "attribute fault: one of battery, starter.",
    "relation": "relation order(id, customer, amount: number).",
    "function": "function notify(who, amount).",
    "goal": "goal fault, identity(?o).",
    "rule": "rule flat_battery: if CONDITION then CONCLUSION.",
    "default": "default CONCLUSION if CONDITION.",
    "test": 'test "name": given ANSWER; ANSWER expect CONDITION.',
    "title": 'title "Car faults".',
    "include": 'include "other.kb".',
    "threshold": "threshold 0.1.",
    "strategy": "strategy specificity, order for fault.",
    "fuzzy": "fuzzy age 0..100: young = falling(20, 40); old = rising(50, 70).",
    "hedge": "hedge fairly = ?m ^ 0.8.",
    "inherit": "inherit locomotion via isa.",
    "axiom": "axiom forall x: man(x) -> mortal(x).",
    "reasoner": 'reasoner asia: bayes from "asia.bif".',
    "move": "move drive: when CONDITION do ACTION cost 1.",
    "plan": "plan trip: until CONDITION estimate EXPRESSION.",
    "locale": 'locale "en-GB".',
    "section": 'section "About you".',
    "page": "page street, town, postcode.",
    "require": 'require CONDITION else "Why the answer cannot be right.".',
    "document": 'document letter: "Dear {name}, …".',
    "table": "table fare first:\n  | age | then fare |\n  | < 5 | free |",
    "for": "for child is ?c: if CONDITION then CONCLUSION.",
}
"""Each word that opens a statement, with the form that a syntax error shows. Elsewhere it is a plain name."""

ACTIONS = tuple("add remove change set forget print call stop".split())

CONNECTIVES = tuple("and or not if then else is in as for when do cf because expect the".split())
"""They join the parts of rules and conditions."""

QUALIFIERS = (
    *"help unit from via using priority mass cost until estimate given within printed".split(),
    *"of any distinct provable each more called first refused".split(),
)
"""Each is a keyword at one place of a statement only."""

PHRASES = (
    *("one of", "any of", "none of", "at least", "at most"),
    *("has a value", "has no value", "more or less"),
)

CONSTANTS = ("yes", "no", "true", "false", "unknown")
"""To the grammar they are names. Loading gives them their meaning, as it does to `every`."""

KEYWORDS = tuple(dict.fromkeys((*CONNECTIVES, *STATEMENTS, *ACTIONS, *QUALIFIERS, *CONSTANTS, "every")))
"""The single words that an editor highlights and completes."""

GRAMMAR_WORDS = frozenset((*CONNECTIVES, *STATEMENTS, *ACTIONS, *QUALIFIERS, *" ".join(PHRASES).split()))
"""The words that the grammar tells from other names."""

RESERVED = frozenset((*CONNECTIVES, *CONSTANTS))
"""A name or a word that is spelt like one of these is printed in quotes."""
