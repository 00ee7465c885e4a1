"""Random action rules with every kind of condition, as tuples for the reference and as text for educe."""

WIDTHS = {"a": 1, "b": 2, "c": 2, "e": 3, "g": 2, "phase": 1}
"""Only `g` gets unknown cells and words among its numbers, and nothing adds it up."""
CLAUSES = {
    "d": (["?x"], [("atom", "b", ["?x", "?y"]), ("not", [("atom", "a", ["?y"])])]),
    "j": (["?x", "?z"], [("atom", "b", ["?x", "?y"]), ("atom", "c", ["?y", "?z"])]),
}
FUNCTIONS = {"half": lambda n: None if n in (3, "w") else n // 2}
CONCLUDED = {"d": 1, "j": 2}
INPUTS = ["level", "mode"]


class Maker:
    def __init__(self, rng, values=4):
        self.rng = rng
        self.values = values
        self.names = (f"?v{n}" for n in range(10_000))

    def number(self):
        return self.rng.randrange(self.values)

    def row(self, name):
        if name == "phase":
            return (self.rng.randrange(2),)
        odd = [None, None, "w"] if name == "g" else []
        return tuple(
            self.rng.choice(odd) if odd and self.rng.random() < 0.2 else self.number()
            for _ in range(WIDTHS[name])
        )

    def atom(self, bound, names="abbcceeg", fresh=0.5):
        """Adds its new variables to `bound`."""
        rng, name, terms = self.rng, self.rng.choice(names), []
        for _ in range((WIDTHS | CONCLUDED)[name]):
            roll = rng.random()
            if roll < 0.12:
                terms.append(self.number())
            elif roll < 0.24:
                terms.append("_")
            elif not bound or rng.random() < fresh:
                bound.append(next(self.names))
                terms.append(bound[-1])
            else:
                terms.append(rng.choice(bound))
        return "atom", name, terms

    def term(self, bound):
        rng = self.rng
        if not bound or rng.random() < 0.3:
            return self.number()
        if rng.random() < 0.7:
            return rng.choice(bound)
        return rng.choice(["+", "-", "*"]), rng.choice(bound), rng.choice([*bound, 1, 2, -1])

    def test(self, bound, subject=None):
        rng, subject = self.rng, subject or self.rng.choice(bound)
        roll = rng.random()
        if roll < 0.65:
            other = self.term([name for name in bound if name != subject])
            return rng.choice(["<", "<=", ">", ">=", "!=", "!=", "="]), subject, other
        if roll < 0.75:
            return "in", subject, [self.number() for _ in range(rng.choice([2, 3, 10]))]
        if roll < 0.85:
            return "or", [self.test(bound)], [self.test(bound)]
        if roll < 0.93:
            return "not", [self.test(bound)]
        return rng.choice(["<", ">="]), ("half", subject), self.term(bound)

    def inner(self, bound, names="abbcceeg", atoms=1):
        """A conjunction with variables of its own."""
        scope = list(bound)
        parts = [self.atom(scope, names) for _ in range(atoms)]
        own = scope[len(bound) :]
        if scope:
            parts += [
                self.test(scope, own and self.rng.choice(own))
                for _ in range(self.rng.choice([0, 0, 1, 1, 2]))
            ]
        return parts, own

    def part(self, bound, kinds):
        rng, kind = self.rng, self.rng.choice(kinds)
        if kind == "test" and bound:
            return self.test(bound)
        if kind == "equal" and bound[1:]:
            return "=", *rng.sample(bound, 2)
        if kind == "bind":
            value = rng.choice([self.term(bound), ("half", rng.choice(bound or [2]))])
            bound.append(next(self.names))
            return "=", bound[-1], value
        if kind == "choose":
            items = [rng.choice([*bound, self.number(), self.number()]) for _ in range(rng.choice([2, 3]))]
            bound.append(next(self.names))
            return "in", bound[-1], items
        if kind == "least" and bound:
            other, name = next(self.names), rng.choice("bcg")
            cells = rng.sample([other, rng.choice(["_", "_", *bound])], 2)
            return "not", [("atom", name, cells), (rng.choice("<>"), other, rng.choice(bound))]
        if kind == "not all":
            return "not", self.inner(bound, "abcedj", rng.choice([1, 2]))[0]
        if kind == "exists":
            return "not", [("not", self.inner(bound, "abced", rng.choice([1, 1, 2]))[0])]
        if kind == "every":
            parts, own = self.inner(bound, "bce")
            return "not", [*parts, ("not", [self.atom([*bound, *own] or [0], "abc", fresh=0)])]
        if kind == "or":
            if rng.random() < 0.5:
                return "or", *([self.atom(bound or [0], "abcd", fresh=0)] for _ in range(2))
            bound.append(next(self.names))
            return (
                "or",
                [("atom", "a", [bound[-1]])],
                [("atom", "b", [bound[-1], rng.choice([*bound[:-1], 1])])],
            )
        if kind == "at least":
            return "at least", 2, *([self.atom(bound or [0], "abc", fresh=0)] for _ in range(3))
        if kind == "aggregate":
            scope, own = list(bound), next(self.names)
            atom = "atom", rng.choice("bc"), [own, rng.choice([*scope, "_"])]
            total = rng.choice(["count", "sum", "max"]), own, [atom]
            if rng.random() < 0.5:
                return rng.choice("<>"), total, self.term(bound)
            bound.append(next(self.names))
            return "=", bound[-1], total
        if kind == "input":
            return rng.choice(["<", ">=", "!="]), ("input", rng.choice(INPUTS)), self.term(bound)
        return "not", self.inner(bound)[0]

    def rule(self, kinds, atoms):
        rng, bound = self.rng, []
        names = "abbcceeg" + "dj" * ("concluded" in kinds)
        conditions = [self.atom(bound, names, 0.5 if atoms < 6 else 0.2) for _ in range(atoms)]
        if rng.random() < 0.4:
            conditions.insert(rng.choice([0, len(conditions)]), ("atom", "phase", [rng.randrange(2)]))
        facts = [atom[1] for atom in conditions]
        for _ in range(rng.randint(not conditions, 3)):
            before = len(bound)
            conditions.append(self.part(bound, kinds))
            if conditions[-1][0] == "or" and len(bound) > before:  # or else the variable is the `or`'s own
                conditions.append((">=", bound[-1], 0))
        return rng.choice([0, 0, 0, 1, 2]), conditions, self.actions(facts, conditions, kinds)

    def actions(self, facts, conditions, kinds):
        rng, actions = self.rng, []
        numbers = [t for c in conditions if c[0] == "atom" and c[1] != "g" for t in c[2] if str(t)[0] == "?"]
        changeable = [place for place, name in enumerate(facts) if name in WIDTHS]

        def value():
            return rng.choice([*numbers, self.number()])

        for _ in range(rng.randint(1, 3)):
            roll, name = rng.random(), rng.choice(list(WIDTHS))
            if (
                roll < 0.3
                and changeable
                and not any(action[0] in ("change", "take", "remove") for action in actions)
            ):
                place = rng.choice(changeable)
                actions.append(("change", place, {rng.randrange(WIDTHS[facts[place]]): value()}))
            elif roll < 0.5 and changeable and not any(action[0] != "take" for action in actions):
                actions.append(("take", rng.choice(changeable)))
            elif roll < 0.62:
                actions.append(
                    ("remove", name, [rng.choice([value(), value(), "_"]) for _ in range(WIDTHS[name])])
                )
            elif roll < 0.7 and "input" in kinds:
                actions.append(("set", rng.choice(INPUTS), self.number()))
            else:
                actions.append(("add", name, [value() for _ in range(WIDTHS[name])]))
        return actions


class PhaseMaker(Maker):
    """Rules that move facts from state to state in phases, each of which ends when no fact is left in its state."""

    def rule(self, kinds, atoms):
        rng, phase, bound = self.rng, self.rng.randrange(2), ["?x"]
        guard, state = ("atom", "phase", [phase]), rng.choice([phase, phase, self.number()])
        if rng.random() < 0.25:
            none_left = "not", [("atom", "e", ["_", state, "_"])]
            return rng.randrange(2), [guard, none_left], [("change", 0, {0: 1 - phase})]
        conditions = [guard, ("atom", "e", ["?x", state, rng.choice(["_", self.number()])])]
        conditions += [self.atom(bound, "bc", 0.3) for _ in range(atoms)]
        conditions += [self.part(bound, kinds) for _ in range(rng.randrange(2))]
        actions = [
            ("change", 1, {1: rng.choice([1 - phase, 2, "?x"]), **rng.choice([{}, {2: self.number()}])})
        ]
        extra = [("change", 0, {0: 1 - phase}), ("add", "phase", [1 - phase]), ("add", "e", ["?x", phase, 0])]
        for action in rng.sample(extra, rng.choice([0, 0, 0, 1])):
            actions.insert(rng.randrange(2), action)
        return rng.randrange(2), conditions, actions


class SearchMaker(Maker):
    """Rules that join an atom, or look over its facts, by tests that an index can answer."""

    def search(self, own, bound):
        rng, (one, other) = self.rng, self.rng.sample(own, 2)
        below, above = (rng.choice([sign, sign + "="]) for sign in "<>")

        def equation(sign):
            return sign, *rng.sample([rng.choice([one, one, other]), self.term(bound)], 2)

        return rng.choice(
            [
                [("or", [equation("=")], [equation("="), *[self.test(own)] * rng.randrange(2)])],
                [("not", [equation("!="), equation("!=")])],
                [("in", one, rng.choices([*bound, self.number(), self.number()], k=rng.choice([2, 3, 9])))],
                [(below, ("abs", ("-", one, rng.choice(bound))), self.term(bound))],
                [(below, one, self.term(bound)), (above, other, self.term(bound))],
                [(rng.choice([below, above]), one, self.term(bound)) for _ in range(rng.randrange(3))],
                [("or", [("<", one, bound[0])], [("=", one, bound[0]), (above, other, bound[1])])],
            ]
        )

    def rule(self, kinds, atoms):
        rng, bound = self.rng, ["?x", "?y"]
        conditions = [("atom", rng.choice("bc"), [*bound])]
        for _ in range(atoms):
            name, own = (
                rng.choice("bceegj" if "concluded" in kinds else "bceeg"),
                [next(self.names), next(self.names)],
            )
            cells = [*own, rng.choice(["_", *bound])][: (WIDTHS | CONCLUDED)[name]]
            rng.shuffle(cells)
            parts = [("atom", name, cells), *self.search(own, bound)]
            kind = rng.choice(kinds)
            if kind == "not":
                conditions.append(("not", parts))
            elif kind == "exists":
                conditions.append(("not", [("not", parts)]))
            elif kind == "aggregate" and name != "g":
                counts = ["count", "sum"] * (
                    parts[-1][0] != "in"
                )  # an item that a list repeats may count twice
                total = rng.choice([*counts, "min", "max", "min", "max"]), rng.choice(own), parts
                conditions.append((rng.choice("==<>"), rng.choice(bound), total))
            else:
                conditions += parts
                bound += own
        conditions.sort(key=lambda each: each[0] != "atom")
        facts = [each[1] for each in conditions if each[0] == "atom"]
        return rng.randrange(2), conditions, self.actions(facts, conditions, kinds)


def term_text(term):
    if not isinstance(term, tuple):
        return f"({term})" if isinstance(term, int) and term < 0 else str(term)
    if term[0] == "input":
        return term[1]
    if term[0] in ("count", "sum", "min", "max"):
        return f"{term[0]}({term_text(term[1])} for {conjunction(term[2])})"
    if term[0] in (*FUNCTIONS, "abs"):
        return f"{term[0]}({term_text(term[1])})"
    return f"({term_text(term[1])} {term[0]} {term_text(term[2])})"


def condition_text(condition):
    kind, *parts = condition
    if kind == "atom":
        return f"{parts[0]}({', '.join(map(term_text, parts[1]))})"
    if kind == "in":
        return f"{parts[0]} in [{', '.join(map(term_text, parts[1]))}]"
    if kind == "or":
        return f"({' or '.join(f'({conjunction(branch)})' for branch in parts)})"
    if kind == "at least":
        return f"at least {parts[0]} of ({', '.join(map(conjunction, parts[1:]))})"
    if kind == "not":
        return f"not ({conjunction(parts[0])})"
    return f"{term_text(parts[0])} {kind} {term_text(parts[1])}"


def conjunction(conditions):
    return " and ".join(map(condition_text, conditions))


def action_text(action):
    verb, target, *parts = action
    if verb == "take":
        return f"remove ?f{target}"
    if verb == "change":
        return f"change ?f{target}({', '.join(f'c{i}: {value}' for i, value in parts[0].items())})"
    if verb == "set":
        return f"set {target} = {parts[0]}"
    return f"{verb} {condition_text(('atom', target, parts[0]))}"


def program_text(rules):
    lines = [
        f"relation {name}({', '.join(f'c{i}' for i in range(width))})." for name, width in WIDTHS.items()
    ]
    lines += ["function half(n).", *(f'ask {name}: integer "?".' for name in INPUTS)]
    lines += [f"{name}({', '.join(head)}) if {conjunction(body)}." for name, (head, body) in CLAUSES.items()]
    for number, (priority, conditions, actions) in enumerate(rules):
        named = {action[1] for action in actions if action[0] in ("take", "change")}
        parts = [
            condition_text(each) + f" as ?f{place}" * (place in named)
            for place, each in enumerate(conditions)
        ]
        lines.append(
            f"rule r{number} priority {priority}: when {' and '.join(parts)} do {'; '.join(map(action_text, actions))}."
        )
    return "\n".join(lines)
