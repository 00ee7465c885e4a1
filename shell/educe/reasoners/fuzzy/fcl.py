"""Reads the Fuzzy Control Language of IEC 61131-7."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Any

import lark

from educe import limits
from educe.errors import Error, LimitError
from educe.phrases import suggest
from educe.reasoners.foreign import ForeignFile, Reader, named, parts_of, read_numbers
from educe.reasoners.fuzzy import shapes
from educe.reasoners.fuzzy import translation as make
from educe.reasoners.fuzzy.shapes import Form
from educe.reasoners.fuzzy.translation import unsupported
from educe.syntax import nodes as s
from educe.syntax.parser import Parsed

FORMS = {
    # jFuzzyLogic
    "TRIAN": shapes.TRIANGLE,
    "TRAPE": shapes.TRAPEZOID,
    "GAUSS": Form("gaussian", (0, 1)),
    "GAUSS2": Form("gaussians", (0, 1, 2, 3)),
    "GBELL": Form("bell", (2, 0, 1)),
    "SIGM": Form("sigmoid", (1, 0)),
    # fuzzylite
    "TRIANGLE": shapes.TRIANGLE,
    "TRAPEZOID": shapes.TRAPEZOID,
    "RECTANGLE": shapes.RECTANGLE,
    "RAMP": shapes.RAMP,
    "GAUSSIAN": Form("gaussian", (0, 1)),
    "GAUSSIANPRODUCT": Form("gaussians", (0, 1, 2, 3)),
    "BELL": Form("bell", (0, 1, 2)),
    "SIGMOID": Form("sigmoid", (0, 1)),
    "SIGMOIDDIFFERENCE": Form("sigmoid_difference", (0, 1, 3, 2)),
    "SIGMOIDPRODUCT": Form("sigmoid_product", (0, 1, 3, 2)),
    "SSHAPE": Form("s_curve", (0, 1)),
    "ZSHAPE": Form("z_curve", (0, 1)),
    "PISHAPE": Form("pi", (0, 1, 2, 3)),
}
METHODS = {
    "AND": {"MIN": "", "PROD": "and_product", "BDIF": "and_bounded"},
    "OR": {"MAX": "", "ASUM": "or_probabilistic", "BSUM": "or_bounded", "NSUM": "or_bounded"},
    "ACT": {"MIN": "", "PROD": "product"},
    "ACCU": {
        "MAX": "maximum",
        "BSUM": "bounded_sum",
        "SUM": "sum",
        "UNBOUNDEDSUM": "sum",
        "NSUM": "bounded_sum",  # jFuzzyLogic and fuzzylite divide the sum by max(1, sum) at each point
        "PROBOR": "probabilistic_sum",
        "ASUM": "probabilistic_sum",
    },
    "METHOD": {
        "COG": "",
        "COGS": "",
        "COGF": "",
        "COGSS": "weighted_sum",
        "COA": "bisector",
        "LM": "som",
        "RM": "lom",
        "MM": "mom",
        "MOM": "mom",
    },
}
"""For each setting, the word after `using` that each choice stands for. An empty word is educe's default."""
_USUAL_ACCUMULATION = "SUM"
"""The standard demands an ACCU. Without one, jFuzzyLogic and fuzzylite both add the rules up."""
_OR_FOR = {"MIN": "MAX", "PROD": "ASUM", "BDIF": "BSUM"}
"""The pairs that keep De Morgan's laws. Where only one of a pair is given, it names both."""
_AND_FOR = {or_: and_ for and_, or_ in _OR_FOR.items()} | {"NSUM": "BDIF"}
_FUNCTIONS = {"EXP": "exp", "LN": "log", "ABS": "abs"}
_TYPES = ("real", "lreal", "int", "dint")
_HEDGES = ("very", "somewhat")  # tools differ on the others


@dataclass
class Variable:
    name: s.Name
    role: str
    """`input` or `output`."""
    range: Any = None
    """A RANGE beside its declaration."""
    block: Any = None
    """Its FUZZIFY or DEFUZZIFY block."""
    operators: dict[str, str] | None = None
    """The AND, OR, ACT and ACCU of the rule blocks that conclude it."""


def read(file: ForeignFile) -> Parsed:
    return Parsed(FclReader(file).statements(), [], [])


class FclReader(Reader):
    def __init__(self, file: ForeignFile) -> None:
        super().__init__(file, "fcl")
        self.variables: dict[str, Variable] = {}

    def statements(self) -> list[s.Statement]:
        block = self._function_block()
        for part in parts_of(block, "input", "output"):
            self._declare(part)
        for part in parts_of(block, "fuzzify", "defuzzify"):
            self._attach(part)
        rules = [rule for part in parts_of(block, "rules") for rule in self._rules(part)]
        statements = [self._input(variable) for variable in self._inputs()]
        outputs = [self._output(variable) for variable in self.variables.values() if variable.operators]
        statements += make.concluded(outputs, rules, self.start)
        if block.children and isinstance(title := block.children[0], str):
            statements.append(make.title(str(title), self.start))
        return statements

    def _function_block(self) -> Any:
        block, *others = parts_of(self.tree, "block")
        if others:
            raise unsupported(
                "a second FUNCTION_BLOCK", self.span(others[0]), "save each in a file of its own"
            )
        for kind, what in (("options", "OPTIONs"), ("locals", "local VARs")):
            for part in parts_of(block, kind):
                if part.children:
                    raise unsupported(f"a block of {what}", self.span(part))
        open_: list[tuple[Any, int]] = [(self.tree, 0)]
        for tree, depth in open_:
            if depth > limits.NESTING:
                raise LimitError(
                    f"this is nested more than {limits.NESTING} deep", self.span(tree), code="nesting-limit"
                )
            open_ += [(child, depth + 1) for child in tree.children if isinstance(child, lark.Tree)]
        return block

    def _number(self, token: Any, what: str) -> float:
        if token.type != "NUMBER":
            raise unsupported(f"the variable `{token}` as {what}", self.span(token), "write a number")
        return read_numbers(token, self.span(token))[0]

    def _settings(self, entries: list[Any], allowed: Collection[str]) -> dict[str, str]:
        chosen: dict[str, str] = {}
        for entry in entries:
            key, word = (token.upper() for token in entry.children if token not in (":", ";"))
            if key not in allowed or word not in METHODS[key]:
                mend = f"it has {', '.join(METHODS[key])}" if key in allowed else None
                raise unsupported(f"`{key} : {word}`", self.span(entry), mend)
            if chosen.setdefault(key, word) != word:
                raise Error(f"{key} is set twice", self.span(entry), "keep one", code="foreign-invalid")
        return chosen

    # Variables

    def _declare(self, block: Any) -> None:
        latest: list[s.Name] = []
        for entry in block.children:
            if entry.data == "range":
                for name in latest:
                    self.variables[name.key].range = entry
                continue
            *latest, sort = (self.name(token) for token in entry.children if token.type == "NAME")
            if sort.key not in _TYPES:
                raise unsupported(f"a variable of the type `{sort.text}`", sort.span, "make it REAL")
            for name in latest:
                if name.key in self.variables:
                    raise Error(
                        f"`{name.text}` is declared twice",
                        name.span,
                        "rename one; names ignore case",
                        code="foreign-invalid",
                    )
                self.variables[name.key] = Variable(name, str(block.data))

    def _attach(self, block: Any) -> None:
        name = self.name(block.children[0])
        variable = self._find(name, "input" if block.data == "fuzzify" else "output")
        if variable.block:
            raise Error(
                f"`{name.text}` has a second {block.data.upper()} block",
                name.span,
                "keep one",
                code="foreign-invalid",
            )
        variable.block = block

    def _find(self, name: s.Name, role: str) -> Variable:
        variable = self.variables.get(name.key)
        if variable is None:
            mend = suggest(name.text, (known.name.text for known in self.variables.values()))
            raise Error(
                f"no VAR_{role.upper()} declares `{name.text}`", name.span, mend, code="foreign-undeclared"
            )
        if variable.role != role:
            raise unsupported(f"the {variable.role} `{name.text}` where an {role} belongs", name.span)
        return variable

    def _inputs(self) -> list[Variable]:
        return [variable for variable in self.variables.values() if variable.role == "input"]

    def _range(self, variable: Variable) -> tuple[float, float] | None:
        found = parts_of(variable.block, "range") or [variable.range]
        if found[0] is None or all(end.type == "INFINITY" for end in found[0].children):
            return None
        low, high = (read_numbers(end, self.span(end))[0] for end in found[0].children)
        if low >= high or found[1:]:
            raise Error(
                "a variable has one RANGE, from a low to a higher number",
                self.span(found[-1]),
                code="foreign-invalid",
            )
        return low, high

    def _input(self, variable: Variable) -> s.Statement:
        if variable.block is None:  # only formulas can read it
            return make.question(variable.name)
        self._settings(parts_of(variable.block, "setting"), allowed=())
        terms = [(name, _as_set(name, term)) for name, term in self._terms(variable)]
        ends = self._range(variable)
        using = [] if ends else ["unbounded"]
        ends = ends or shapes.hull(term for _, term in terms)
        return make.sets(variable.name, self.span(variable.block), ends, using, terms)

    def _output(self, variable: Variable) -> list[s.Statement]:
        terms = self._terms(variable)
        ends = self._range(variable) or shapes.hull(term for _, term in terms)
        monotonic = all(shapes.shape_of(term) in shapes.MONOTONIC for _, term in terms)
        sets = make.sets(
            variable.name, self.span(variable.block), ends, self._using(variable, monotonic), terms
        )
        return [sets, *self._defaults(variable)]

    def _using(self, variable: Variable, monotonic: bool) -> list[str]:
        """The words after `using`. The standard puts ACCU in the rule block, and fuzzylite in the DEFUZZIFY block."""
        own = self._settings(parts_of(variable.block, "setting"), ("METHOD", "ACCU"))
        operators = variable.operators or {}
        if "ACCU" in own and "ACCU" in operators and own["ACCU"] != operators["ACCU"]:
            message = f"`{variable.name.text}` has two different ACCU methods"
            raise Error(message, self.span(variable.block.children[0]), "keep one", code="foreign-invalid")
        chosen = {"ACCU": _USUAL_ACCUMULATION} | operators | own
        words = [METHODS[key][word] for key, word in chosen.items()]
        # fuzzylite writes a Tsukamoto system as COGS over sets that only rise or only fall.
        return [*words, "monotonic"] if monotonic and chosen.get("METHOD") == "COGS" else words

    def _defaults(self, variable: Variable) -> list[s.Rule]:
        rules = []
        for default in parts_of(variable.block, "default"):
            span, words = self.span(default), [token.upper() for token in default.children]
            if "NC" in words:
                mend = "remove the line; the output is then unknown when no rule fires"
                raise unsupported("`DEFAULT := NC`, since a case has no previous value", span, mend)
            if words != ["NAN"]:
                rules.append(
                    make.default(variable.name, self._number(default.children[0], "a default"), span)
                )
        return rules

    # Terms

    def _terms(self, variable: Variable) -> list[tuple[s.Name, s.Expression]]:
        terms = (term.children for term in parts_of(variable.block, "term"))
        return [(make.term_name(self.name(token)), self._membership(node)) for token, node in terms]

    def _membership(self, node: Any) -> s.Expression:
        if node.data == "points":
            pairs = ([self._number(x, "a coordinate") for x in point.children] for point in node.children)
            return shapes.points(pairs, self.span(node))
        return self._shape(node) if node.data == "shape" else self._formula(node)

    def _shape(self, node: Any) -> s.Expression:
        span, (kind, *tokens) = self.span(node), node.children
        if kind.upper() not in (*FORMS, "LINEAR"):
            raise unsupported(f"the membership function `{kind}`", span, f"it has points, {', '.join(FORMS)}")
        numbers = [self._number(token, "a parameter") for token in tokens]
        if kind.upper() == "LINEAR":
            return shapes.linear(numbers, [variable.name for variable in self._inputs()], span)
        form = FORMS[kind.upper()]
        if len(numbers) != form.arity:
            raise Error(
                f"`{kind}` takes {form.arity} numbers, not {len(numbers)}", span, code="foreign-invalid"
            )
        return form.of(numbers, span)

    def _formula(self, node: Any) -> s.Expression:
        first, span = node.children[0], self.span(node)
        if node.data == "function":
            return self._formula(first)
        if node.data == "singleton" and first.type == "NAME":
            self._find(self.name(first), "input")
            return self.name(first)
        if node.data == "singleton":
            return make.literal(self._number(first, "a number"), span)
        if node.data == "call":
            if first.upper() not in _FUNCTIONS:
                raise unsupported(f"the function `{first}`", span, f"it has {', '.join(_FUNCTIONS)}")
            return s.Call(
                named(_FUNCTIONS[first.upper()], span), (self._formula(node.children[1]),), (), span
            )
        signs = tuple(map(str, node.children[1::2]))
        if "%" in signs:
            raise unsupported("the operator `%`", span)
        return s.Arithmetic(tuple(map(self._formula, node.children[::2])), signs, span)

    # Rules

    def _rules(self, block: Any) -> list[s.Rule]:
        operators = self._settings(parts_of(block, "operator"), ("AND", "OR", "ACT", "ACCU"))
        operators.setdefault("AND", _AND_FOR[operators.get("OR", "MAX")])
        operators.setdefault("OR", _OR_FOR[operators["AND"]])
        operators.setdefault("ACT", "MIN")
        return [self._rule(rule, operators) for rule in parts_of(block, "rule")]

    def _rule(self, rule: Any, operators: dict[str, str]) -> s.Rule:
        label, condition, *conclusions = rule.children
        tests, weights = zip(*(conclusion.children for conclusion in conclusions), strict=True)
        claims = []
        for test, weight in zip(tests, self._weights(weights), strict=True):
            claims.append(make.conclusion(self._test(test, "output"), weight))
            name = self.name(test.children[0])
            output = self.variables[name.key]
            if output.operators not in (None, operators):
                raise unsupported(f"rule blocks with different operators for `{name.text}`", name.span)
            output.operators = operators
        paired = _AND_FOR[operators["OR"]] == operators["AND"]
        return make.rule(str(label), self._condition(condition, paired), claims, self.span(rule))

    def _weights(self, tokens: Sequence[Any]) -> list[float]:
        """One for each conclusion. A WITH after only the last weighs the whole rule."""
        if not any(tokens[:-1]):
            tokens = [tokens[-1]] * len(tokens)
        return [self._number(token, "a weight") if token else 1 for token in tokens]

    def _condition(self, node: Any, paired: bool) -> s.Expression:
        span = self.span(node)
        if node.data == "test":
            return self._test(node, "input")
        if node.data == "negation":
            if not paired and node.children[1].data != "test":
                raise unsupported("NOT before several tests, where AND and OR are no pair", span)
            return s.Not(self._condition(node.children[1], paired), span)
        parts = [self._condition(part, paired) for part in node.children]
        return make.junction("and" if node.data == "all" else "or", parts, span)

    def _test(self, node: Any, role: str) -> s.Is:
        token, *words = node.children
        span, name = self.span(node), self.name(token)
        if not words:
            raise unsupported(f"the variable `{token}` by itself as a degree", span, "add `IS` and a term")
        *hedges, term = (self.name(word) for word in words if word.type != "NOT")
        for hedge in hedges:
            if hedge.key not in _HEDGES:
                raise unsupported(f"the hedge `{hedge.text}`", hedge.span, f"it has {' and '.join(_HEDGES)}")
        if self._find(name, role).block is None:
            block = "FUZZIFY" if role == "input" else "DEFUZZIFY"
            raise Error(
                f"`{name.text}` has no {block} block", name.span, "add one", code="foreign-undeclared"
            )
        return make.test(name, [*hedges, make.term_name(term)], words[0].type == "NOT", span)


def _as_set(name: s.Name, term: s.Expression) -> s.Expression:
    """A number as a term of an input holds at that one point."""
    if type(term) is s.Literal:
        return shapes.SINGLETON.of([float(term.value)], name.span)
    if not shapes.shape_of(term):
        raise unsupported(f"the formula `{name.text}` as a term of an input", name.span)
    return term
