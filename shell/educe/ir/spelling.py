"""Which text is which word.

Text that spells a word, in any case, is that word: `Gold` from a table matches `gold` in a rule. That holds only
where rules bring the two together. So the columns are grouped into classes by the variables and comparisons that
join them, and each class has a lexicon of its own, which no unrelated declaration can change.
"""

from __future__ import annotations

from collections import ChainMap
from collections.abc import Iterable, MutableMapping, Sequence

from educe.ir import program as p
from educe.ir.attributes import Attribute
from educe.types.domains import Domain, respelt
from educe.types.values import Row, Value, fold
from educe.types.words import TRUTHS, Lexicon


def _lexicon_of(constant: p.Const) -> dict[str, Value]:
    return {fold(word): TRUTHS.get(fold(word), word) for word in reversed(constant.words)}


def note_words(attribute: Attribute, parts: Sequence[p.Term]) -> None:
    """Enter the words of a fact, a goal or a test's answer, of which only the values are kept."""
    for column, part in zip(attribute.columns, parts, strict=False):
        if type(part) is p.Const and part.words and column.type.textual:
            for word in part.words:
                column.words.setdefault(key := fold(word), TRUTHS.get(key, word))


def spelt(column: Domain, constant: p.Const) -> Value:
    """A constant that was lowered after loading, as it stands in this column."""
    if not column.type.textual:
        return constant.value
    return respelt(column.coerced(constant.value), ChainMap(column.words, _lexicon_of(constant)))


class _Class:
    """A node of a union-find structure. The root speaks for the whole class."""

    __slots__ = ("lexicon", "parent")

    def __init__(self) -> None:
        self.parent = self
        self.lexicon: MutableMapping[str, Value] = {}

    def root(self) -> _Class:
        node = self
        while node.parent is not node:
            node.parent, node = node.parent.parent, node.parent
        return node


class WordClasses:
    def __init__(self) -> None:
        self._columns: dict[int, tuple[Domain, _Class]] = {}
        """By the identity of the domain."""
        self._constants: list[tuple[p.Const, _Class]] = []
        self._variables: dict[str, _Class] = {}

    def _column(self, domain: Domain) -> _Class | None:
        if not (domain.type.textual or domain.choices):
            return None
        if id(domain) not in self._columns:
            self._columns[id(domain)] = domain, _Class()
        return self._columns[id(domain)][1]

    def link(self, nodes: Iterable[p.Node | None], same_rule: bool = False) -> None:
        """Join what one rule brings together."""
        if not same_rule:
            self._variables = {}
        for node in nodes:
            if node:
                self._visit(node)

    def _meet(self, known: _Class | None, term: p.Node | None) -> _Class | None:
        """The term stands where the values of a class do."""
        if type(term) is p.Const:
            if term.type.ordered:
                return known
            known = known or _Class()
            self._constants.append((term, known))
            return known
        other = self._visit(term) if term else None
        if known and other:
            other.root().parent = known.root()
        return known or other

    def _together(self, terms: Iterable[p.Node]) -> _Class | None:
        known = None
        for term in terms:
            known = self._meet(known, term)
        return known

    def row(self, attribute: Attribute, parts: Sequence[p.Node | None]) -> None:
        for column, part in zip(attribute.columns, parts, strict=False):
            if type(part) is p.Const and column.expected:
                part.value = column.coerced(part.value)
            self._meet(self._column(column), part)

    def _visit(self, node: p.Node) -> _Class | None:
        """Gives the class of the node's value, if that can be a word."""
        if type(node) is p.Var:
            return self._variables.get(node.name) or self._variables.setdefault(node.name, _Class())
        if isinstance(node, p.Reference):
            self.row(node.attribute, node.parts)
            return self._column(node.attribute.domain) if type(node) is p.Read else None
        if isinstance(node, p.Comparison) and type(node.right) is p.Const and node.right.type.ordered:
            self._meet(None, node.left)
            return None
        if isinstance(node, _JOINING):
            return self._together(node.children)
        if type(node) is p.Apply and not node.type.numeric:
            # A function sees quoted text as it is written.
            known = self._together(x for x in node.parts if type(x) is not p.Const or x.words)
            return known if node.type.untyped else None
        if isinstance(node, _CHOOSING):
            condition, *values = node.children
            self._visit(condition)
            known = self._together(values)
            return None if node.type.numeric else known
        for child in node.children:
            self._meet(None, child)
        return self._column(node.result) if type(node) is p.HostCall else None

    def settle(self, program: p.Program) -> None:
        """Give each column the lexicon of its class, and spell every constant as that does."""
        for attribute in program.attributes:
            for column in attribute.columns:
                self._column(column)
            if attribute.inherits:
                self.link([p.Atom(attribute.inherits, (_NODE, _NODE)), p.Atom(attribute, (_NODE,))])
        columns = [(domain, each.root()) for domain, each in self._columns.values()]
        for domain, root in columns:
            for key, choice in domain.choices.items():
                if type(choice) is str:
                    root.lexicon.setdefault(key, choice)
        # Any two untyped relations may meet in a query or an axiom, so they have their words in common.
        keys = (column for a in program.attributes for column in a.columns[: a.arity] if column.type.untyped)
        relational = {self._columns[id(column)][1].root() for column in keys}
        relational -= {root for domain, root in columns if domain.type.textual and not domain.type.untyped}
        common: dict[str, Value] = {}
        own: dict[_Class, dict[str, Value]] = {}
        written = list({(id(domain.words), root): (domain.words, root) for domain, root in columns}.values())
        written += [
            (_lexicon_of(constant), each.root()) for constant, each in self._constants if constant.words
        ]
        for words, root in written:
            lexicon = common if root in relational else own.setdefault(root, {})
            for key, word in words.items():
                if key not in lexicon or word == program.words.get(key):  # the file's first spelling
                    lexicon[key] = word
        for root in dict.fromkeys(root for _, root in columns if root in relational):
            common.update(
                (key, root.lexicon[key]) for key in root.lexicon.keys() & common.keys() - TRUTHS.keys()
            )
        program.words.update(common)
        for root in {*relational, *own}:
            words = common if root in relational else own[root]
            root.lexicon = ChainMap(root.lexicon, words) if root.lexicon else words
        for domain, root in columns:
            domain.words = root.lexicon
            _respell_choices(domain)
        for constant, each in self._constants:
            constant.value = respelt(constant.value, each.root().lexicon)

    def settle_query(self) -> dict[str, Lexicon]:
        """Spell the constants of a query, changing nothing else. Gives the lexicon of each variable."""
        lexicons: dict[_Class, ChainMap[str, Value]] = {}
        for domain, each in self._columns.values():
            lexicons.setdefault(each.root(), ChainMap()).maps.append(domain.words)
        for constant, each in self._constants:
            lexicons.setdefault(each.root(), ChainMap()).maps.append(_lexicon_of(constant))
        for constant, each in self._constants:
            constant.value = respelt(constant.value, lexicons[each.root()])
        return {name: lexicons.get(each.root(), {}) for name, each in self._variables.items()}


_NODE = p.Var("?node")
_JOINING, _CHOOSING = (p.ValueTest, p.Build), (p.Choice, p.Aggregate)


def _respell_choices(domain: Domain) -> None:
    """Two declarations that rules join may spell one choice differently. The first stands."""
    for key, choice in domain.choices.items():
        if type(choice) is str and (word := domain.words[key]) != choice:
            domain.choices[key] = word
            if choice in domain.labels:
                domain.labels[word] = domain.labels.pop(choice)


def _respelt_row(columns: Sequence[Domain], row: Row) -> Row:
    return tuple(map(Domain.spelt, columns, row))


def _respell_facts(attribute: Attribute) -> None:
    columns, facts = attribute.columns, attribute.facts
    for position, column in enumerate(columns):
        if column.words or column.expected:
            values = {fact.row[position] for fact in facts}
            if any(column.spelt(value) != value for value in values):
                facts[:] = [fact._replace(row=_respelt_row(columns, fact.row)) for fact in facts]
                return


def _respelt_finding(finding: p.Finding) -> p.Finding:
    attribute, key, value, _ = finding
    row = _respelt_row(attribute.columns, attribute.row(key, value))
    return finding._replace(key=row[: attribute.arity], value=row[-1] if attribute.valued else value)


def spell_words(program: p.Program) -> None:
    classes, seen = WordClasses(), set[int]()
    for attribute in program.attributes:
        for rule in attribute.rules:
            # Rules without variables may share their tests, as the conclusions of a table's row do.
            tests = [
                part for part in p.conjuncts(rule.condition) if rule.has_variables or id(part) not in seen
            ]
            seen.update(map(id, tests))
            classes.link([rule.head, *tests, rule.because])
        classes.link(attribute.texts)
        if attribute.defaults:
            classes.row(attribute, [*map(attribute.defaults.get, range(attribute.arity))])
        if attribute.provider and attribute is attribute.provider.outputs[0]:
            classes.link(attribute.provider.reads)
    for members in program.lists.values():
        classes.link(members.texts)
    for acting in (*program.action_rules, *program.moves):
        classes.link([acting.condition, acting.because, acting.cost])
        for action in acting.actions:
            if action.attribute:
                classes.row(action.attribute, action.terms)
            else:
                classes.link(action.terms, same_rule=True)
    for plan in program.plans.values():
        classes.link([plan.until, plan.estimate])
    for test in program.tests:
        for expectation in test.expectations:
            classes.link([expectation.condition, expectation.conflict])
    classes.settle(program)
    for attribute in program.attributes:
        _respell_facts(attribute)
        attribute.captions = {
            respelt(v, attribute.domain.words): text for v, text in attribute.captions.items()
        }
    program.goals = [
        goal._replace(key=_respelt_row(goal.attribute.columns, goal.key)) for goal in program.goals
    ]
    program.tests = [test._replace(given=tuple(map(_respelt_finding, test.given))) for test in program.tests]
