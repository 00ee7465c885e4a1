"""Seeded random formulas, as nested tuples, with a naive reference for their truth."""

from itertools import product

SIGNS = {
    "and": ["and", "&", "^", "∧"],
    "or": ["or", "|", "∨"],
    "implies": ["->", "=>", "→", "⇒"],
    "iff": ["<->", "<=>", "↔", "⇔"],
}
TPTP_SIGNS = {"and": "&", "or": "|", "implies": "=>", "iff": "<=>", "forall": "!", "exists": "?"}


def propositional(rng, depth, letters="pqrs", made=None):
    """`made` collects the subformulas. A later one often repeats or denies one of them, mostly the last."""
    made = [] if made is None else made
    if made and rng.random() < 0.25:
        formula = made[-1] if rng.random() < 0.5 else rng.choice(made)
        return ("not", formula) if rng.random() < 0.5 else formula
    if not depth or rng.random() < 0.1:
        formula = ("atom", rng.choice(letters)) if rng.random() < 0.9 else (rng.choice(["true", "false"]),)
    else:
        kind = rng.choice(["not", *SIGNS])
        count = 1 if kind == "not" else rng.choice([2, 2, 3]) if kind in ("and", "or") else 2
        formula = (kind, *(propositional(rng, depth - 1, letters, made) for _ in range(count)))
    made.append(formula)
    return formula


def every_formula(connectives, leaves=(("atom", "p"), ("atom", "q"), ("true",), ("false",))):
    """All the formulas that have exactly this many connectives."""
    if not connectives:
        return list(leaves)
    found = [("not", part) for part in every_formula(connectives - 1, leaves)]
    for left in range(connectives):
        found += product(SIGNS, every_formula(left, leaves), every_formula(connectives - 1 - left, leaves))
    return found


def first_order(rng, depth, bound=(), equality=True, functions=True):
    def term(depth=1):
        if functions and depth and rng.random() < 0.25:
            return ("f", term(depth - 1))
        return rng.choice(bound) if bound and rng.random() < 0.8 else (rng.choice("ab"),)

    if not depth:
        name = rng.choice(["p", "r", "=" if equality else "p"])
        return ("atom", name, *(term() for _ in range(1 if name == "p" else 2)))
    kind = rng.choice(["not", *SIGNS, "forall", "forall", "exists", "exists"])
    if kind in ("forall", "exists"):
        name = rng.choice("XYZ")
        return (kind, name, first_order(rng, depth - 1, (*bound, name), equality, functions))
    count = 1 if kind == "not" else 2
    return (kind, *(first_order(rng, depth - 1, bound, equality, functions) for _ in range(count)))


def _term(term):
    if isinstance(term, str):
        return term
    if term[0] == "=":
        return f"({_term(term[1])} = {_term(term[2])})"
    return f"{term[0]}({', '.join(map(_term, term[1:]))})" if term[1:] else term[0]


def written(formula, rng=None):
    """In educe's notation, with any of its spellings; without `rng`, in TPTP's."""
    kind, *parts = formula
    if kind == "atom":
        return _term(tuple(parts))
    if not parts:
        return kind if rng else f"${kind}"
    if kind == "not":
        return (rng.choice(["not ", "~", "!", "¬"]) if rng else "~ ") + written(parts[0], rng)
    if kind in ("forall", "exists"):
        head = f"{kind} {parts[0]}" if rng else f"{TPTP_SIGNS[kind]} [{parts[0]}]"
        return f"({head}: {written(parts[1], rng)})"
    sign = rng.choice(SIGNS[kind]) if rng else TPTP_SIGNS[kind]
    return "(" + f" {sign} ".join(written(part, rng) for part in parts) + ")"


def truth(formula, world, things=(), values=None):
    """`world` maps a name with its arguments to a truth or a thing."""
    kind, *parts = formula

    def value(term):
        return values[term] if isinstance(term, str) else world[term[0], *map(value, term[1:])]

    if kind == "atom":
        return value(parts[1]) == value(parts[2]) if parts[0] == "=" else value(tuple(parts))
    if kind in ("forall", "exists"):
        cases = (truth(parts[1], world, things, {**(values or {}), parts[0]: thing}) for thing in things)
        return all(cases) if kind == "forall" else any(cases)
    truths = [truth(part, world, things, values) for part in parts]
    a, b = [*truths, None, None][:2]
    cases = {"not": not a, "and": all(truths), "or": any(truths), "implies": not a or b, "iff": a == b}
    return cases.get(kind, kind == "true")


def assignments(letters="pqrs"):
    return [dict(zip(zip(letters), row, strict=True)) for row in product((True, False), repeat=len(letters))]


def random_world(rng, size):
    things = range(size)
    world = {(name,): rng.choice(things) for name in "ab"} | {("f", x): rng.choice(things) for x in things}
    world |= {("p", x): rng.random() < 0.5 for x in things}
    return world | {("r", x, y): rng.random() < 0.5 for x in things for y in things}, things
