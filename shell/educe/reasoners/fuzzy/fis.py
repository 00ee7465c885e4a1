"""Reads MATLAB's fuzzy inference systems, which Octave and fuzzylite write too."""

from __future__ import annotations

import re
from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple, TypeAlias

from educe.errors import Error, Span
from educe.reasoners.foreign import ForeignFile, Reader, named, parts_of, read_numbers, unquoted
from educe.reasoners.fuzzy import shapes
from educe.reasoners.fuzzy import translation as make
from educe.reasoners.fuzzy.shapes import Form
from educe.reasoners.fuzzy.translation import unsupported
from educe.syntax import nodes as s
from educe.syntax.parser import Parsed

FORMS = {
    "trimf": shapes.TRIANGLE,
    "trapmf": shapes.TRAPEZOID,
    "linsmf": Form("rising", (0, 1)),
    "linzmf": Form("falling", (0, 1)),
    "gaussmf": Form("gaussian", (1, 0)),
    "gauss2mf": Form("gaussians", (1, 0, 3, 2)),
    "gbellmf": Form("bell", (2, 0, 1)),
    "sigmf": Form("sigmoid", (1, 0)),
    "dsigmf": Form("sigmoid_difference", (1, 0, 3, 2)),
    "psigmf": Form("sigmoid_product", (1, 0, 3, 2)),
    "smf": Form("s_curve", (0, 1)),
    "zmf": Form("z_curve", (0, 1)),
    "pimf": Form("pi", (0, 1, 2, 3)),
    "rampmf": shapes.RAMP,
    "rectmf": shapes.RECTANGLE,
}
# For each setting, the word after `using` that each choice stands for. An empty word is educe's default.
_CONNECTIVES = {
    "AndMethod": {
        "min": "",
        "prod": "and_product",
        "algebraic_product": "and_product",
        "bounded_difference": "and_bounded",
    },
    "OrMethod": {
        "max": "",
        "probor": "or_probabilistic",
        "algebraic_sum": "or_probabilistic",
        "bounded_sum": "or_bounded",
        "normalized_sum": "or_bounded",
    },
}
_MAMDANI = {
    "ImpMethod": {"min": "", "prod": "product", "algebraic_product": "product"},
    "AggMethod": {
        "max": "",
        "sum": "sum",
        "probor": "probabilistic_sum",
        "algebraic_sum": "probabilistic_sum",
        "bounded_sum": "bounded_sum",
        "normalized_sum": "bounded_sum",
    },
    "DefuzzMethod": {name: name for name in ("centroid", "bisector", "mom", "som", "lom")},
}
_SUGENO = {"DefuzzMethod": {"wtaver": "", "wtsum": "weighted_sum"}}
_MATLAB_VERSION = "2.0"
_BY_MAGNITUDE = {"som": "som_absolute", "lom": "lom_absolute"}
"""What MATLAB means by these words. Octave and fuzzylite go by sign."""
_HEDGES = {0: [], 5: ["somewhat"], 20: ["very"], 40: ["very", "very"]}
"""By the hundredths of an index. Octave and fuzzylite differ on the others."""
_IGNORED = {"disablestructuralchecks", "impmethod", "aggmethod"}  # Sugeno has no use for the last two
_NEUTRAL = {"enabled": "1", "lockvalid": "0", "lockrange": "0", "lockprevious": "0"}
_TERM = re.compile(r"'((?>[^']|'')*+)'\s*:\s*'([^']*)'\s*,\s*\[([^\]]*)\]")
_QUOTED_OR_COMMENT = re.compile(r"('[^']*')|[%#].*")

_Lower: TypeAlias = Callable[[str, str, Span], s.Expression]
"""Makes a term from the kind of a membership function and its parameters."""


class Setting(NamedTuple):
    key: str
    text: str
    span: Span


class Section(NamedTuple):
    settings: dict[str, Setting]
    """The settings that have not been read yet, by lower-case key."""
    rules: list[Any]
    span: Span
    """The place of its title."""
    whole: Span

    def take(self, key: str) -> Setting:
        if key.lower() not in self.settings:
            raise Error(f"[{self.span.text}] has no `{key}`", self.span, "add it", code="foreign-invalid")
        return self.settings.pop(key.lower())

    def count(self, key: str) -> int:
        _, text, span = self.take(key)
        if not re.fullmatch(r"[0-9]{1,6}", text):
            raise Error(f"`{key}` must be a count", span, code="foreign-invalid")
        return int(text)

    def choose(self, key: str, choices: Mapping[str, Any]) -> Any:
        setting = self.take(key)
        word = unquoted(setting.text)
        if not word and key in _CONNECTIVES:  # fuzzylite names none where no rule needs it
            return ""
        if word.lower() not in choices:
            raise unsupported(f"{setting.key} `{word[:40]}`", setting.span, f"it has {', '.join(choices)}")
        return choices[word.lower()]

    def close(self) -> None:
        """Refuse any setting that is left and would change the result."""
        for key, (written, text, span) in self.settings.items():
            if key not in _IGNORED and _NEUTRAL.get(key) != text:
                raise unsupported(f"`{written}={text[:40]}`", span)


def read(file: ForeignFile) -> Parsed:
    return Parsed(FisReader(file).statements(), [], [])


class FisReader(Reader):
    def __init__(self, file: ForeignFile) -> None:
        super().__init__(file, "fis")
        self.sections: dict[str, Section] = {}
        """The sections that have not been read yet."""
        for block in parts_of(self.tree, "section"):
            self._read_section(block)
        self.inputs: list[s.Fuzzy] = []
        self.outputs: list[s.Fuzzy] = []

    def _read_section(self, block: Any) -> None:
        title, entries = block.children[0], parts_of(block, "setting")
        end = self.span(entries[-1] if entries else title).end
        whole = Span(self.source, self.span(block).start, end)
        section = Section({}, parts_of(block, "rule"), self.span(title), whole)
        if self.sections.setdefault(title.lower().replace(" ", ""), section) is not section:
            raise Error(f"there is a second [{title}]", section.span, "keep one", code="foreign-invalid")
        if section.rules and title.lower() != "rules":
            raise Error(
                "a rule must stand under [Rules]", self.span(section.rules[0]), code="foreign-invalid"
            )
        for entry in entries:
            key, value = entry.children
            if key.lower() in section.settings:
                raise Error(f"`{key}` is set twice", self.span(key), "keep one", code="foreign-invalid")
            text = _without_comment(value)
            section.settings[key.lower()] = Setting(str(key), text, self.span(entry))
            if (title.lower(), key.lower()) != ("system", "name"):  # that one is only a title
                self.file.check_decoded(value.start_pos, value.start_pos + len(text))

    def _take(self, title: str) -> Section:
        if title.lower() not in self.sections:
            mend = "add it, or mend the counts in [System]"
            raise Error(f"the section [{title}] is missing", self.start, mend, code="foreign-invalid")
        return self.sections.pop(title.lower())

    def statements(self) -> list[s.Statement]:
        system = self._take("System")
        title = system.settings.pop("name", None)
        methods = system.choose("Type", {"mamdani": _MAMDANI, "sugeno": _SUGENO})
        using = _using(system, _CONNECTIVES | methods)
        inputs, outputs, count = (system.count(key) for key in ("NumInputs", "NumOutputs", "NumRules"))
        system.close()
        for number in range(1, inputs + 1):
            self.inputs.append(self._variable(self._take(f"Input{number}"), [], _shape))
        lower = self._formula if methods is _SUGENO else _shape
        results = [self._output(self._take(f"Output{n}"), using, lower) for n in range(1, outputs + 1)]
        listed = self._take("Rules")
        for section in self.sections.values():
            raise Error(
                f"[System] does not announce [{section.span.text}]",
                section.span,
                "mend its counts",
                code="foreign-invalid",
            )
        statements = [*self.inputs, *make.concluded(results, self._rules(listed, count), listed.span)]
        if title and unquoted(title.text):
            statements.append(make.title(unquoted(title.text), title.span))
        return statements

    # Variables

    def _output(self, section: Section, using: Sequence[str], lower: _Lower) -> list[s.Statement]:
        default = section.settings.pop("default", None)
        self.outputs.append(sets := self._variable(section, using, lower))
        if default is None or default.text.lower() == "nan":
            return [sets]
        numbers = read_numbers(default.text, default.span)
        return [sets, *(make.default(sets.name, number, default.span) for number in numbers)]

    def _variable(self, section: Section, using: Sequence[str], lower: _Lower) -> s.Fuzzy:
        _, text, span = section.take("Name")
        name = named(unquoted(text).replace("''", "'"), span)
        if any(other.name.key == name.key for other in self.inputs + self.outputs):
            mend = "rename one; names ignore letter case"
            raise Error(f"two variables are called `{name.text}`", span, mend, code="foreign-invalid")
        _, text, span = section.take("Range")
        ends = read_numbers(text.strip("[]"), span)
        if len(ends) != 2 or ends[0] >= ends[1]:
            raise Error(
                "a range is a low and a higher number", span, "write `Range=[0 10]`", code="foreign-invalid"
            )
        terms = _terms(section, lower)
        section.close()
        return make.sets(name, section.whole, ends, using, terms)

    def _formula(self, kind: str, parameters: str, span: Span) -> s.Expression:
        if kind not in ("constant", "linear"):
            raise unsupported(
                f"`{kind}` as the output of a Sugeno system", span, "use `constant` or `linear`"
            )
        numbers = read_numbers(parameters, span)
        if kind == "linear":
            return shapes.linear(numbers, [variable.name for variable in self.inputs], span)
        if not numbers or any(numbers[:-1]):  # it may be written as a linear one without factors
            raise Error(f"`constant` takes 1 number, not {len(numbers)}", span, code="foreign-invalid")
        return make.literal(numbers[-1], span)

    # Rules

    def _rules(self, section: Section, count: int) -> list[s.Rule]:
        section.close()
        if len(section.rules) != count:
            message = f"NumRules is {count}, but there are {len(section.rules)} rules"
            raise Error(
                message,
                section.span,
                "check that the file is whole, and mend the count",
                code="foreign-invalid",
            )
        return [self._rule(str(number), rule) for number, rule in enumerate(section.rules, 1)]

    def _rule(self, name: str, rule: Any) -> s.Rule:
        span, inputs = self.span(rule), len(self.inputs)
        indexes, weight, connection = (read_numbers(part, span) for part in rule.children)
        if len(indexes) != inputs + len(self.outputs) or len(weight) != 1 or connection not in ([1], [2]):
            mend = "write an index for each input and each output, a weight, and 1 for `and` or 2 for `or`"
            raise Error("this rule does not fit the system", span, mend, code="foreign-invalid")
        tests, claims = (
            _tests(self.inputs, indexes[:inputs], span),
            _tests(self.outputs, indexes[inputs:], span),
        )
        if not tests:
            raise Error("this rule tests no input", span, "remove it", code="foreign-invalid")
        condition = make.junction("and" if connection == [1] else "or", tests, span)
        return make.rule(name, condition, [make.conclusion(claim, weight[0]) for claim in claims], span)


def _without_comment(value: str) -> str:
    return _QUOTED_OR_COMMENT.sub(lambda found: found[1] or "", value).strip()


def _using(system: Section, methods: Mapping[str, Mapping[str, str]]) -> list[str]:
    words = [system.choose(key, choices) for key, choices in methods.items()]
    version = system.settings.pop("version", None)
    if version and version.text == _MATLAB_VERSION:
        return [_BY_MAGNITUDE.get(word, word) for word in words]
    return words


def _terms(section: Section, lower: _Lower) -> list[tuple[s.Name, s.Expression]]:
    terms: dict[str, tuple[s.Name, s.Expression]] = {}
    for number in range(1, section.count("NumMFs") + 1):
        _, text, span = section.take(f"MF{number}")
        if not (found := _TERM.fullmatch(text)):
            raise unsupported("this membership function", span, "write it like `MF1='low':'trimf',[0 1 2]`")
        written, kind, parameters = found.groups()
        name = make.term_name(named(written.replace("''", "'").strip() or f"mf{number}", span))
        while name.key in terms:  # rules go by number, so a name may occur twice
            name = named(f"{name.text}_{number}", span)
        terms[name.key] = name, lower(kind, parameters, span)
    return list(terms.values())


def _shape(kind: str, parameters: str, span: Span) -> s.Expression:
    if kind not in (*FORMS, "discretemf"):
        raise unsupported(f"the membership function `{kind}` here", span, f"it has {', '.join(FORMS)}")
    if kind == "trapmf" and "inf" in parameters.lower():
        return _shoulder(parameters, span)
    numbers = read_numbers(parameters, span)
    if kind == "discretemf":
        return shapes.points((numbers[start : start + 2] for start in range(0, len(numbers), 2)), span)
    form = FORMS[kind]
    if len(numbers) < form.arity or any(numbers[form.arity :]):  # old versions pad with zeros
        raise Error(f"`{kind}` takes {form.arity} numbers, not {len(numbers)}", span, code="foreign-invalid")
    return form.of(numbers, span)


def _shoulder(parameters: str, span: Span) -> s.Call:
    """A trapezoid with a side at infinity stays at 1 towards it."""
    words = parameters.lower().replace(",", " ").split()
    if len(words) != 4:
        raise Error(f"`trapmf` takes 4 numbers, not {len(words)}", span, code="foreign-invalid")
    corners = zip(words, (0, 1, 1, 0), ("-inf", "-inf", "inf", "inf"), strict=True)
    finite = [(*read_numbers(word, span), degree) for word, degree, endless in corners if word != endless]
    return shapes.points(finite, span)


def _tests(variables: Sequence[s.Fuzzy], indexes: Sequence[float], span: Span) -> list[s.Is]:
    """An index of 0 leaves its variable out, a negative one negates, and a fraction is a hedge."""
    tests = []
    for variable, index in zip(variables, indexes, strict=True):
        if not index:
            continue
        number, hundredths = int(abs(index)), round(abs(index) % 1 * 100, 6)
        if not 1 <= number <= len(variable.sets):
            raise Error(
                f"`{variable.name.text}` has no membership function number {abs(index):g}",
                span,
                code="foreign-undeclared",
            )
        if hundredths not in _HEDGES:
            raise unsupported(f"the hedge in the index {index:g}", span, "it has .05, .2 and .4")
        term, _ = variable.sets[number - 1]
        hedges = [named(word, span) for word in _HEDGES[int(hundredths)]]
        tests.append(make.test(variable.name, [*hedges, term], index < 0, span))
    return tests
