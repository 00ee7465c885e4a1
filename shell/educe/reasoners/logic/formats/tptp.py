"""Problems in the FOF and CNF languages of TPTP, after its SyntaxBNF of version 9."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator, Sequence
from fractions import Fraction
from functools import cache
from itertools import combinations
from pathlib import Path
from typing import Any, NamedTuple

import lark

from educe import limits
from educe.errors import Error, LimitError, Source, Span
from educe.files import read_text
from educe.reasoners.logic import formulas as f
from educe.reasoners.logic.formats.notation import refuse_depth, syntax_error
from educe.reasoners.logic.formulas import Formula, Premise, Problem, Term
from educe.syntax.grammars import load_grammar

_COMMENT = r"%[^\n]*|/\*.*?(?:\*/|\Z)"
_BLANK = re.compile(r"(?>\s|%[^\n]*|/\*.*?\*/)*+", re.DOTALL)
_END = re.compile(rf"""{_COMMENT}|'(?:[^'\\\n]|\\.)*'|"(?:[^"\\\n]|\\.)*"|(\.)(?!\d)""", re.DOTALL)
_START = re.compile(r"(?:[a-z]{3}|include)\s*(?:\(|%|/\*)|/\*|\Z")
_ASSERTED = {
    *("axiom", "hypothesis", "definition", "assumption", "lemma", "theorem", "corollary", "plain"),
    *("negated_conjecture", "interpretation", "fi_domain", "fi_functors", "fi_predicates"),
}
_ASKED = {"conjecture", "question"}
_CONNECTIVES = {"<=>": "iff", "<~>": "iff", "=>": "implies", "<=": "implies", "~|": "or", "~&": "and"}
_MOST_DISTINCT = 500


class _Annotated(NamedTuple):
    name: str
    role: str
    formula: Formula
    span: Span | None = None


class _Include(NamedTuple):
    file: str
    names: list[str] | None


class _Unreadable(Exception):
    """Raised with a message and a mend by `_Builder`, which knows no places. `_statements` adds the place."""


def _word(token: str) -> str:
    """`'cat'` is `cat`, but `'X'` and `'1'` keep their quotes, since they are no variable and no number."""
    return token[1:-1] if token[0] == "'" and re.fullmatch(r"'[a-z]\w*'", token, re.ASCII) else str(token)


def _is_distinct(symbol: str) -> bool:
    return symbol[0] in '"-0123456789'


def _inequalities(terms: Sequence[Term]) -> list[Formula]:
    return [f.literal(False, (f.EQUALS, *pair)) for pair in combinations(terms, 2)]


class _Builder(lark.Transformer[lark.Token, Any]):
    def annotated(self, parts: list[Any]) -> _Annotated:
        return _Annotated(_word(parts[1]), str(parts[2]), parts[3])

    def include(self, parts: list[Any]) -> _Include:
        file, names = parts
        return _Include(re.sub(r"\\(.)", r"\1", file[1:-1]) if file[0] == "'" else str(file), names)

    def everything(self, parts: list[Any]) -> None:
        return None

    def names(self, parts: list[Any]) -> list[str]:
        return list(map(_word, parts))

    variables = names

    def binary(self, parts: list[Any]) -> Formula:
        left, sign, right = parts
        formula = Formula(_CONNECTIVES[sign], (right, left) if sign == "<=" else (left, right))
        return f.negation(formula) if "~" in sign else formula

    def disjunction(self, parts: list[Any]) -> Formula:
        return f.join("or", parts)

    def conjunction(self, parts: list[Any]) -> Formula:
        return f.join("and", parts)

    def negation(self, parts: list[Any]) -> Formula:
        return f.negation(parts[0])

    def forall(self, parts: list[Any]) -> Formula:
        return f.quantify("forall", *parts)

    def exists(self, parts: list[Any]) -> Formula:
        return f.quantify("exists", *parts)

    def atom(self, parts: list[Any]) -> Formula:
        term = parts[0]
        if type(term) is str or _is_distinct(term[0]):
            message = f"`{f.show_term(term)}` is a term, but stands where a formula belongs"
            raise _Unreadable(message, "a predicate starts with a small letter")
        name, arguments = f.name_of(term[0]), term[1:]
        if name in ("$true", "$false") and not arguments:
            return f.TRUE if name == "$true" else f.FALSE
        if name == "$distinct":
            if len(arguments) > _MOST_DISTINCT:
                raise _Unreadable(f"`$distinct` has more than {_MOST_DISTINCT} arguments", "leave some out")
            return f.join("and", _inequalities(arguments))
        return f.atom(f.predicate(name, *arguments))

    def equal(self, parts: list[Any]) -> Formula:
        return f.atom((f.EQUALS, *parts))

    def unequal(self, parts: list[Any]) -> Formula:
        return f.negation(self.equal(parts))

    def term(self, parts: list[Any]) -> Term:
        token = parts[0]
        if token.type == "UPPER_WORD":
            return str(token)
        return f.function(str(Fraction(token)) if token.type == "NUMBER" else _word(token), *parts[1:])


@cache
def _parser() -> lark.Lark:
    return load_grammar("tptp", transformer=_Builder())


def read_source(path: Path, span: Span | None = None) -> Source:
    return Source(str(path), read_text(path, span).replace("\r\n", "\n").replace("\r", "\n"), path)


def _after_blank(text: str, start: int) -> int:
    return _BLANK.match(text, start).end()  # type: ignore[union-attr]


def recognises(text: str) -> bool:
    return _START.match(text, _after_blank(text, 0)) is not None


def _statements(source: Source) -> Iterator[tuple[_Annotated | _Include, Span]]:
    text, start = source.text, 0
    for end in [*(found.end() for found in _END.finditer(text) if found.lastindex), len(text)]:
        span = Span(source, _after_blank(text, start), end)
        start = end
        if span.start >= end:
            continue
        if typed := re.match(r"(thf|tff|tcf|tpi)\s*\(", span.text):
            raise Error(
                f"the `{typed[1]}` language of TPTP is not read",
                span,
                "use `fof` or `cnf`",
                code="tptp-unsupported",
            )
        try:
            yield _parser().parse(span.text), span  # type: ignore[misc]
        except lark.UnexpectedInput as error:
            mend = "write `fof(name, axiom, FORMULA).`, with brackets wherever connectives are mixed"
            raise syntax_error(span, error, mend) from None
        except _Unreadable as error:
            raise Error(error.args[0], span, error.args[1], code="tptp-syntax") from None


class _Includes:
    """Reads each file of one problem once."""

    def __init__(self, problem: Path) -> None:
        self.problem = problem
        self.files: dict[Path, list[_Annotated]] = {}

    def read(self, source: Source, chain: tuple[Path, ...]) -> list[_Annotated]:
        """`chain` holds this file and those that include it."""
        found: dict[Span | None, _Annotated] = {}  # a formula that is included twice counts once
        for statement, span in _statements(source):
            if isinstance(statement, _Annotated):
                found[span] = statement._replace(span=span)
            else:
                found |= {entry.span: entry for entry in self._included(statement, span, chain)}
        return list(found.values())

    def _included(self, include: _Include, span: Span, chain: tuple[Path, ...]) -> list[_Annotated]:
        path = self._locate(include.file, span)
        key = path.resolve()
        if key in chain or len(chain) > limits.INCLUDE_DEPTH:
            raise Error(
                f"{include.file} includes itself, or includes are nested too deep",
                span,
                code="tptp-include-cycle",
            )
        if key not in self.files:
            self.files[key] = self.read(read_source(path, span), (*chain, key))
        entries = self.files[key]
        if include.names is None:
            return entries
        wanted = set(include.names)
        if missing := wanted - {entry.name for entry in entries}:
            raise Error(
                f"{include.file} has no formula called `{min(missing)}`", span, code="tptp-include-missing"
            )
        return [entry for entry in entries if entry.name in wanted]

    def _locate(self, name: str, span: Span) -> Path:
        """Beside the including file, then above the problem as in the library's own tree, then under $TPTP."""
        problem, library = self.problem, os.environ.get("TPTP")
        folders = [(span.source.path or problem).parent, problem.parent, *problem.resolve().parents[1:3]]
        for folder in [*folders, Path(library)] if library else folders:
            if os.path.isfile(folder / name):
                return folder / name
        raise Error(
            f"cannot find {name}",
            span,
            "put it beside the problem, or set TPTP to the library's folder",
            code="tptp-include-missing",
        )


def _refuse_unreadable(entry: _Annotated) -> None:
    assert entry.span
    refuse_depth(entry.formula, entry.span)
    symbols = f.symbols(*f.atoms(entry.formula)) if "$" in entry.span.text else []
    if defined := [symbol for symbol in symbols if symbol[0] == "$"]:
        mend = "the defined words that educe knows are $true, $false and $distinct; it has no arithmetic"
        raise Error(f"`{f.name_of(defined[0])}` is not read", entry.span, mend, code="tptp-unsupported")
    if entry.role not in _ASSERTED and entry.role not in _ASKED:
        message = f"`{entry.role}` is not a role of a formula in a problem"
        raise Error(message, entry.span, "write `axiom` or `conjecture`", code="tptp-syntax")


def read_tptp(source: Source) -> Problem:
    path = source.path or Path(source.name)
    entries = [entry for entry in _Includes(path).read(source, (path.resolve(),)) if entry.role != "type"]
    if not entries:
        raise Error(f"{source.name} holds no formula", code="empty-problem")
    premises, conjectures = [], []
    for entry in entries:
        _refuse_unreadable(entry)
        if entry.role in _ASKED:
            conjectures.append(f.closed(entry.formula))
        else:
            label = f"{entry.role.replace('_', ' ')} {entry.name}"
            premises.append(Premise(f.closed(entry.formula), label, entry.role == "negated_conjecture"))
    goals = [f.join("and", conjectures)] if conjectures else []
    premises += _distinctness(f.atoms(*(premise.formula for premise in premises), *goals))
    return Problem(premises, goals, path.stem, "tptp", any(entry.role == "question" for entry in entries))


def _distinctness(atoms: list[Term]) -> list[Premise]:
    """Numbers and "distinct objects" are unequal to each other, which matters only where there is equality."""
    if not any(atom[0] == f.EQUALS for atom in atoms):
        return []
    objects = [(symbol,) for symbol in f.symbols(*atoms) if _is_distinct(symbol)]
    if len(objects) > _MOST_DISTINCT:
        raise LimitError(
            f"the problem has equality and more than {_MOST_DISTINCT} numbers or distinct objects",
            code="too-many-distinct-objects",
        )
    return [Premise(formula, "distinct objects") for formula in _inequalities(objects)]


def answers_line(problem: Problem, answers: list[list[dict[str, str]]]) -> str:
    """Each answer is a list of alternatives, of which one fits."""

    def show(alternatives: list[dict[str, str]]) -> str:
        tuples = "|".join(f"[{', '.join(row.values())}]" for row in alternatives)
        return f"({tuples})" if len(alternatives) > 1 else tuples

    return f"% SZS answers Tuple [{','.join(map(show, answers))}|_] for {problem.name}"
