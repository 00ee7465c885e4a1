"""Naive references for rules with variables: every rule is tried on every binding, over and over.

Atoms are tuples such as ("edge", "?x", 2). Conditions are atoms, ("not", …), ("and", …), ("or", …),
("<", a, b), ("!=", a, b) and ("count", n, condition), which holds if there are at least n matches.
"""

import math
from itertools import count, product
from typing import NamedTuple

DOMAIN = range(4)
THRESHOLD = 0.2 + 1e-9


class Clause(NamedTuple):
    head: tuple
    body: tuple
    cf: float = 1
    recursive: bool = False


def variables(node):
    if isinstance(node, tuple):
        return list(dict.fromkeys(name for part in node for name in variables(part)))
    return [node] if isinstance(node, str) and node[0] == "?" else []


def ground(atom, bindings):
    return tuple(bindings.get(part, part) for part in atom)


def extensions(names, bindings):
    names = [name for name in names if name not in bindings]
    return (
        {**bindings, **dict(zip(names, values, strict=True))} for values in product(DOMAIN, repeat=len(names))
    )


def strength(condition, bindings, facts):
    """`facts` maps ground atoms to signed strengths; one that is absent surely fails."""
    word, *parts = condition
    if word in ("<", "!="):
        a, b = ground(parts, bindings)
        return 1 if (a < b if word == "<" else a != b) else -1
    if word == "not":
        return -max(strength(parts[0], more, facts) for more in extensions(variables(parts[0]), bindings))
    if word == "count":
        matches = [strength(parts[1], more, facts) for more in extensions(variables(parts[1]), bindings)]
        return 1 if sum(match > 0 for match in matches) >= parts[0] else -1
    if word in ("and", "or"):
        return (min if word == "and" else max)(strength(part, bindings, facts) for part in parts)
    return facts.get(ground(condition, bindings), -1)


def outer_variables(body):
    return variables(tuple(part for part in body if part[0] not in ("not", "count")))


def consequences(clauses, facts):
    best = {}
    for clause in clauses:
        for bindings in extensions(outer_variables(clause.body), {}):
            found = min(strength(part, bindings, facts) for part in clause.body) if clause.body else 1
            claims = best.setdefault(ground(clause.head, bindings), {})
            claims[id(clause)] = max(
                claims.get(id(clause), (-1, clause)), (found, clause), key=lambda pair: pair[0]
            )
    derived = {}
    for head, claims in best.items():
        given = [(found * clause.cf, clause.recursive) for found, clause in claims.values() if found > 0]
        cf = 1 - math.prod(1 - c for c, recursive in given if not recursive)
        cf = max([cf, *(c for c, recursive in given if recursive)])
        derived[head] = (cf if cf > THRESHOLD else 0) if given else max(found for found, _ in claims.values())
    return derived


def model(strata, stated):
    """Each stratum is a list of clauses, iterated from nothing until it stands still."""
    facts = dict.fromkeys(stated, 1)
    for clauses in strata:
        heads = {clause.head[0] for clause in clauses}
        clauses = clauses + [Clause(fact, ()) for fact in stated if fact[0] in heads]
        while (after := facts | consequences(clauses, facts)) != facts:
            facts = after
    return facts


class Production(NamedTuple):
    name: str
    priority: int
    body: tuple
    actions: tuple
    """("add", atom), ("remove", n) and ("change", n, atom), where n is a condition's position."""


TESTS = ("not", "<", "!=", "count")


class Agenda:
    """Finds every match anew after each change, and notes when each came to hold."""

    def __init__(self, productions, strata=()):
        self.productions = productions
        self.strata = strata
        self.derived = {clause.head[0] for clauses in strata for clause in clauses}
        self.stated = {}
        """The time of each copy of each fact."""
        self.stamps = {}
        self.clock = count(1)
        self.since = {}
        self.fired = set()
        self.note(0)

    def note(self, time):
        facts = model(self.strata, self.stated)
        self.stamps = {
            fact: self.stated.get(fact) or self.stamps.get(fact, [time]) for fact, s in facts.items() if s > 0
        }
        matches = {}
        for number, rule in enumerate(self.productions):
            for bindings in extensions(outer_variables(rule.body), {}):
                if all(strength(part, bindings, facts) > 0 for part in rule.body):
                    atoms = [ground(part, bindings) for part in rule.body if part[0] not in TESTS]
                    for stamps in product(*(self.stamps[atom] for atom in atoms)):
                        match = number, tuple(atoms), stamps, tuple(bindings.items())
                        matches[match] = self.since.get(match, time)
        self.since = matches
        self.fired &= matches.keys()

    def change(self, gone=None, come=None, stamp=None):
        """With a `stamp`, only that copy goes, and what comes in its place is one more copy."""
        time = next(self.clock)
        if left := [other for other in self.stated.pop(gone, ()) if stamp and other != stamp]:
            self.stated[gone] = left
        if come and (stamp or come not in self.stated):
            self.stated[come] = [*self.stated.get(come, ()), time]
        self.note(time)

    def candidates(self):
        """By priority, recency and file order. The matches given are tied on all three."""
        waiting = [match for match in self.since if match not in self.fired]
        rank = {m: (-self.productions[m[0]].priority, -self.since[m], m[0]) for m in waiting}
        return [match for match in waiting if rank[match] == min(rank.values())]

    def rank(self, match):
        """Then the match whose new fact stands earliest in the rule; then the newest facts, left to right."""
        stamps, time = match[2], self.since[match]
        return stamps.index(time) if time in stamps else len(stamps), [-stamp for stamp in stamps]

    def first(self):
        return min(self.candidates(), key=self.rank, default=None)

    def fire(self, match):
        self.fired.add(match)
        rule, bindings = self.productions[match[0]], dict(match[3])
        for verb, *parts in rule.actions:
            gone = None if verb == "add" else ground(rule.body[parts[0]], bindings)
            before = rule.body[: parts[0]] if gone else ()
            stamp = gone and match[2][sum(part[0] not in TESTS for part in before)]
            self.change(gone, None if verb == "remove" else ground(parts[-1], bindings), stamp)
