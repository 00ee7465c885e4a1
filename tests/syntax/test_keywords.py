"""The one list of keywords says what the grammar says."""

import re

import pytest

from educe import keywords
from educe.syntax.grammars import load_grammar
from educe.syntax.parser import parse_statements, source_of

WORDS_OF_THE_AUTHOR = ("STRING", "QUOTED", "VARIABLE", "NAME", "DATE", "NUMBER")


@pytest.fixture(scope="module")
def grammar():
    return load_grammar("language", start=["statement", "unfinished", "query", "findings"])


def words_in(terminal):
    return re.findall(r"[a-z]+", re.sub(r"\\u....|\\.|\(\?\w+:", " ", terminal.pattern.to_regexp()))


def test_the_list_has_the_words_of_the_grammar_and_no_others(grammar):
    fixed = [terminal for terminal in grammar.terminals if terminal.name not in WORDS_OF_THE_AUTHOR]
    assert {word for terminal in fixed for word in words_in(terminal)} == keywords.GRAMMAR_WORDS


def test_statements_and_actions_are_listed_as_such(grammar):
    def openings(name):
        firsts = {rule.expansion[0] for rule in grammar.rules if rule.origin.name == name}
        firsts = {first for first in firsts if first.name != name}  # a repetition starts with itself
        nested = (openings(first.name) for first in firsts if not first.is_term and first.name != "clause")
        return {first.name.strip("_").lower() for first in firsts if first.is_term}.union(*nested)

    assert openings("_statement") == {*keywords.STATEMENTS, "if", "when"}
    assert openings("action") == set(keywords.ACTIONS)


@pytest.mark.parametrize(("word", "form"), keywords.STATEMENTS.items())
def test_the_form_that_an_error_shows_parses(word, form):
    parsed = parse_statements(source_of("f", form.replace("ACTION", "stop")))
    assert form.startswith(f"{word} ")
    assert (len(parsed.statements), parsed.errors) == (1, [])
