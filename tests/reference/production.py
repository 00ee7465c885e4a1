"""Action rules as the manual defines them, with no thought for speed.

After every change it finds all the matches of every rule afresh, and notes when each came to hold. Conditions are
nested tuples. A test is True, False or None, which is unknown; so is a cell.
"""

import operator
from functools import partial

SIGNS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}
SIGNS |= {"=": operator.eq, "!=": operator.ne}
OPERATORS = {"+": operator.add, "-": operator.sub, "*": operator.mul, "abs": abs}
AGGREGATES = {"count": len, "sum": sum, "min": partial(min, default=None), "max": partial(max, default=None)}

READING = ("'atom'", "'input'")


def is_variable(term):
    return isinstance(term, str) and term.startswith("?")


def both(one, other):
    return False if one is False or other is False else one and other


def either(truths):
    truths = list(truths)
    return True if True in truths else None if None in truths else False


def value_order(value):
    return (2, "unknown") if value is None else (2, value) if isinstance(value, str) else (0, value)


class Machine:
    def __init__(self, rules, clauses, functions):
        """A rule is (priority, conditions, actions). `clauses` gives each concluded name its head and conditions."""
        self.rules, self.clauses, self.functions = rules, clauses, functions
        self.facts = {}  # stamp -> (name, row)
        self.concluded = {}  # (name, row) -> stamp
        self.inputs = {}
        self.clock = 0
        self.matches = {}  # (rule, stamps, values) -> time
        self.fired = set()
        self.settle()
        for key in self.matches:  # what is worked out from the file's facts counts as one more change
            if not all(map(self.is_plain, self.rules[key[0]][1])):
                self.matches[key] = 0.5

    def is_plain(self, condition):
        """Whether it reads nothing, or negates one stated fact with tests that read nothing."""
        parts = condition[1] if condition[0] == "not" else [condition]
        reading = [part for part in parts if any(word in repr(part) for word in READING)]
        return (
            not reading or len(reading) == 1 and reading[0][0] == "atom" and reading[0][1] not in self.clauses
        )

    # Conditions

    def rows(self, name):
        if name in self.clauses:
            return [(stamp, row) for (each, row), stamp in self.concluded.items() if each == name]
        return [(stamp, row) for stamp, (each, row) in self.facts.items() if each == name]

    def value(self, term, bound):
        if is_variable(term):
            return bound[term]
        if not isinstance(term, tuple):
            return term
        if term[0] == "input":
            return self.inputs.get(term[1])
        if term[0] in AGGREGATES:
            ways = list(self.solve(term[2], bound))  # facts count once, however many branches they pass
            sure = {stamps: self.value(term[1], each) for each, holds, stamps in ways if holds}
            return AGGREGATES[term[0]](sure.values()) if all(way[2] in sure for way in ways) else None
        values = [self.value(part, bound) for part in term[1:]]
        if not all(isinstance(value, int) for value in values):
            return None
        return (OPERATORS | self.functions)[term[0]](*values)

    def solve(self, conditions, bound, truth=True, stamps=()):
        """Yields the bindings, the truth and the facts of each match that has not surely failed."""
        if not conditions:
            yield bound, truth, stamps
            return
        for more, holds, stamp in self.match(conditions[0], bound):
            if holds is not False:
                yield from self.solve(conditions[1:], more, both(truth, holds), stamps + stamp)

    def best(self, conditions, bound):
        return either(holds for _, holds, _ in self.solve(conditions, bound))

    def match(self, condition, bound):
        kind, *parts = condition
        if kind == "atom":
            for stamp, row in self.rows(parts[0]):
                more, holds = dict(bound), True
                for term, cell in zip(parts[1], row, strict=True):
                    if is_variable(term) and term not in more:
                        more[term], holds = cell, both(holds, cell is not None or None)
                    elif term != "_":
                        wanted = self.value(term, more)
                        holds = both(holds, None if cell is None or wanted is None else cell == wanted)
                        if is_variable(term) and wanted is None:
                            more[term] = cell
                yield more, holds, (stamp,)
        elif kind == "=" and is_variable(parts[0]) and parts[0] not in bound:
            value = self.value(parts[1], bound)
            yield {**bound, parts[0]: value}, value is not None or None, ()
        elif kind in SIGNS:
            left, right = (self.value(part, bound) for part in parts)
            comparable = kind in ("=", "!=") or type(left) is type(right)
            yield (
                bound,
                None if left is None or right is None or not comparable else SIGNS[kind](left, right),
                (),
            )
        elif kind == "in":
            for item in parts[1]:
                yield from self.match(("=", parts[0], item), bound)
        elif kind == "or":
            for branch in parts:
                yield from ((more, holds, ()) for more, holds, _ in self.solve(branch, bound))
        elif kind == "at least":
            truths = [self.best(part, bound) for part in parts[1:]]
            sure = truths.count(True)
            yield bound, sure >= parts[0] or (None if sure + truths.count(None) >= parts[0] else False), ()
        else:
            holds = self.best(parts[0], bound)
            yield bound, None if holds is None else not holds, ()

    def settle(self):
        """Bring the concluded facts and the matches up to date with the change that has just been made."""
        for name, (head, conditions) in self.clauses.items():
            rows = {tuple(found[v] for v in head) for found, holds, _ in self.solve(conditions, {}) if holds}
            self.concluded = {k: stamp for k, stamp in self.concluded.items() if k[0] != name or k[1] in rows}
            new = sorted(
                (row for row in rows if (name, row) not in self.concluded),
                key=lambda r: [*map(value_order, r)],
            )
            self.concluded |= {(name, row): (self.clock, -place) for place, row in enumerate(new)}
        holding = {}
        for number, (_, conditions, _) in enumerate(self.rules):
            for found, holds, stamps in self.solve(conditions, {}):
                if holds:
                    key = number, stamps, tuple(sorted(found.items()))
                    holding[key] = self.matches.get(key, self.clock)
        self.matches = holding
        self.fired &= holding.keys()

    # Changes

    def change(self, gone=(), come=None):
        self.clock += 1
        for stamp in gone:
            del self.facts[stamp]
        if come:
            self.facts[self.clock, 0] = come
        self.settle()
        return self.clock, 0

    def add(self, name, row):
        if (name, row) not in self.facts.values():
            self.change(come=(name, row))

    def remove(self, name, pattern):
        fits = [
            s for s, row in self.rows(name) if all(a in ("_", b) for a, b in zip(pattern, row, strict=True))
        ]
        if fits:
            self.change(fits)

    def answer(self, name, value):
        self.inputs[name] = value
        self.change()

    # Firing

    def place(self, key):
        (number, stamps, values), time = key, self.matches[key]
        new = [(i, -stamp[1]) for i, stamp in enumerate(stamps) if stamp[0] == time]
        ages = [(-stamp[0], -stamp[1]) for stamp in stamps]
        by_value = [value_order(value) for _, value in values]
        return -self.rules[number][0], -time, number, min(new, default=(len(stamps), 0)), ages, by_value

    def waiting(self):
        return sorted(self.matches.keys() - self.fired, key=self.place)

    def describe(self, key):
        number, stamps, values = key
        rows = {stamp: row for stamp, (_, row) in self.facts.items()}
        atoms = [condition for condition in self.rules[number][1] if condition[0] == "atom"]
        found = (
            dict(self.rows(a[1]))[s] if a[1] in self.clauses else rows[s]
            for a, s in zip(atoms, stamps, strict=True)
        )
        return number, tuple(found), dict(values)

    def run(self, most):
        """Gives the rule, the rows and the bindings of each firing."""
        fired = []
        for _ in range(most):
            if not (waiting := self.waiting()):
                break
            number, stamps, values = key = waiting[0]
            fired.append(self.describe(key))
            self.fired.add(key)
            self.act(self.rules[number][2], list(stamps), dict(values))
        return fired

    def act(self, actions, stamps, bound):
        for verb, target, *parts in actions:
            if verb == "add":
                self.add(target, tuple(self.value(term, bound) for term in parts[0]))
            elif verb == "remove":
                self.remove(target, [self.value(term, bound) for term in parts[0]])
            elif verb == "set":
                self.answer(target, self.value(parts[0], bound))
            elif verb == "take" and stamps[target] in self.facts:
                self.change([stamps[target]])
            elif verb == "change":
                name, row = self.facts[stamps[target]]
                row = tuple(self.value(parts[0][i], bound) if i in parts[0] else c for i, c in enumerate(row))
                stamps[target] = self.change([stamps[target]], (name, row))
