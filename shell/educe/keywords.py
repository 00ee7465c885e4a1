"""The words of the language, listed once for the printer, the hints, completion and highlighting.

A test ties this list to `grammar/language.lark`.
"""

STATEMENTS = (
    *"ask attribute relation function goal rule default test title include threshold strategy".split(),
    *"fuzzy hedge inherit axiom reasoner move plan".split(),
)
"""Each opens a statement, and is a plain name anywhere else."""

ACTIONS = tuple("add remove change set forget print call stop".split())

CONNECTIVES = tuple("and or not if then else is in as for when do cf because expect the".split())
"""They join the parts of rules and conditions."""

QUALIFIERS = (
    *"help unit from via using priority mass cost until estimate given within printed".split(),
    *"of any distinct provable".split(),
)
"""Each is a keyword at one place of a statement only."""

PHRASES = (
    *("one of", "any of", "none of", "at least", "at most"),
    *("has a value", "has no value", "more or less"),
)

CONSTANTS = ("yes", "no", "true", "false", "unknown")
"""To the grammar they are names. Loading gives them their meaning, as it does to `every`."""

KEYWORDS = (*CONNECTIVES, *STATEMENTS, *ACTIONS, *QUALIFIERS, *CONSTANTS, "every")
"""The single words that an editor highlights and completes."""

RESERVED = frozenset((*CONNECTIVES, *CONSTANTS))
"""A name or a word that is spelt like one of these is printed in quotes."""
