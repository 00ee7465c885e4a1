"""Random rules with certainty factors, as the reference takes them and as text."""

import math
from datetime import date, datetime
from decimal import Decimal
from typing import NamedTuple

from tests.reference.certainty import HEDGES, SETS, Attribute, Rule

COLOURS = ("red", "green", "blue")
NUMBERS = (0, 1, 2, 4, 5, 7, 10, Decimal("0.1"), Decimal("0.3"), Decimal("2.5"))
DATES = (date(2026, 6, 29), date(2026, 6, 30), date(2026, 7, 1))
TIMES = tuple(datetime(2026, 6, day, *clock) for day in (29, 30) for clock in [(0, 0), (14, 0), (23, 59, 59)])
TEXTS = ("PRO", "Pro", "pro", "proof")
MEASURES = [
    Attribute("n", "number", NUMBERS, True),
    Attribute("m", "number", NUMBERS, True),
    Attribute("d", "date", DATES, True),
    Attribute("t", "time", TIMES, True),
    Attribute("s", "text", TEXTS, True),
]
SIGNS = ("<", "<=", "=", "!=", ">=", ">")


class Program(NamedTuple):
    inputs: list
    formulas: list
    concluded: list
    """Some of them may be asked too."""
    rules: list
    strategy: str | None

    @property
    def attributes(self):
        return self.inputs + self.formulas + self.concluded

    def with_plain_inputs(self):
        """No input is concluded by rules as well."""
        return self._replace(concluded=[a._replace(asked=False) for a in self.concluded])


def random_number(rng, names, depth=0):
    """A term that reads at least one attribute."""
    if depth == 2 or rng.random() < 0.3:
        return rng.choice(names)
    inner = random_number(rng, names, depth + 1)
    word = rng.choice([*"+-*///^", "min", "max", "mod", "abs", "floor", "ceil", "round"])
    if word in ("abs", "floor", "ceil", "round"):
        return word, inner
    return word, inner, 2 if word == "^" else rng.choice([3, 7, 12, Decimal("0.3"), rng.choice(names)])


def random_comparison(rng):
    roll, sign = rng.random(), rng.choice(SIGNS)
    if roll < 0.2:
        return sign, random_number(rng, "nmq"), rng.choice([*NUMBERS, "m"])
    if roll < 0.4:  # both sides are the same number, unless a digit is lost on the way
        term, by = random_number(rng, "nmq", 1), rng.choice([3, 7, 12, "m"])
        undone = ("*", ("/", term, by), by)
        return (sign, undone, term) if rng.random() < 0.5 else (sign, ("floor", undone), ("floor", term))
    if roll < 0.55:
        sides = rng.choice([("t", "d"), ("t", rng.choice(DATES + TIMES)), ("d", rng.choice(DATES + TIMES))])
        return sign, *rng.sample(sides, 2)
    if roll < 0.65:
        return sign, (rng.choice(["min", "max"]), *rng.sample("dt", 2)), rng.choice([*DATES, "d"])
    if roll < 0.75:
        return rng.choice(["=", "!=", "contains"]), "s", ("text", rng.choice(TEXTS))
    return "fuzzy", rng.choice("nm"), rng.choice(list(HEDGES)), rng.choice(list(SETS)), rng.random() < 0.2


def random_condition(rng, attributes, steady, measured, depth=0):
    """A `steady` one has no `is unknown`, which a later answer could turn from true to false."""
    roll = rng.random() + 0.25 * depth

    def parts():
        return [
            random_condition(rng, attributes, steady, measured, depth + 1) for _ in range(rng.randint(2, 3))
        ]

    if roll < 0.12:
        return ("or", *parts())
    if roll < 0.17:
        return ("at least", 2, *parts())
    if roll < 0.22:
        return ("not", ("and", *parts()))
    attribute = rng.choice(attributes)
    leaf = ("is", attribute.name, rng.choice(attribute.values))
    if measured and rng.random() < 0.5:
        leaf = random_comparison(rng)
        while steady and leaf[0] == "fuzzy":
            leaf = random_comparison(rng)
    elif attribute.kind != "yesno" and rng.random() < 0.1:
        leaf = ("has", attribute.name)
    elif not steady and rng.random() < 0.08:
        leaf = ("unknown", attribute.name)
    return ("not", leaf) if rng.random() < 0.3 else leaf


def random_program(rng, strict=False):
    """Half of the programs also compare numbers, dates, times and text."""
    attributes, rules, measured = [], [], rng.random() < 0.5
    for number in range(8):
        kind = rng.choice(["yesno", "yesno", "single", "single", "multi"])
        asked = number < 4 or not strict and rng.random() < 0.1
        attribute = Attribute(f"a{number}", kind, ("yes",) if kind == "yesno" else COLOURS, asked)
        base = ()
        for _ in range(rng.randint(1, 5) if number >= 4 else 0):
            more = tuple(
                random_condition(rng, attributes, strict, measured) for _ in range(rng.randint(1, 2))
            )
            base = base + more if rng.random() < 0.4 else more
            cf = rng.choice([1, 1, 1, -1] + ([] if strict else [0.9, 0.6, 0.3, 0.15, -0.5]))
            priority = rng.choice([0, 0, 0, 0, 5, -math.inf])
            rules.append(Rule("", priority, base, attribute.name, rng.choice(attribute.values), cf))
        attributes.append(attribute)
    rng.shuffle(rules)
    rules = [rule._replace(name=f"r{number}") for number, rule in enumerate(rules)]
    formulas = [Attribute("q", "number", (), False, ("/", random_number(rng, "nm", 1), rng.choice([3, "m"])))]
    strategy = rng.choice([None, None, None, "order", "specificity"])
    return Program(attributes[:4] + MEASURES * measured, formulas * measured, attributes[4:], rules, strategy)


def spell_term(term, argument):
    if isinstance(term, str):
        return term + argument
    if not isinstance(term, tuple):
        return term.isoformat() if isinstance(term, date) else str(term)
    if term[0] == "text":
        return f'"{term[1]}"'
    word, parts = term[0], [spell_term(part, argument) for part in term[1:]]
    return f"{word}({', '.join(parts)})" if word.isalpha() else f"({f' {word} '.join(parts)})"


def spell(condition, argument):
    word, *parts = condition
    if word in ("is", "has", "unknown"):
        test = {"is": f"is {parts[-1]}", "has": "has a value", "unknown": "is unknown"}[word]
        return f"{parts[0]}{argument} {test}".removesuffix(" is yes")
    if word in (*SIGNS, "contains"):
        return spell_term(condition, argument)
    if word == "fuzzy":
        name, hedge, fuzzy_set, negated = parts
        return f"{name}{argument} is {'not ' * negated}{hedge} {fuzzy_set}"
    if word == "not":
        return f"not ({spell(parts[0], argument)})"
    if word == "at least":
        return f"at least {parts[0]} of ({', '.join(spell(part, argument) for part in parts[1:])})"
    return f"({f' {word} '.join(spell(part, argument) for part in parts)})"


def write(program, argument=""):
    """With an argument, the same rules are about one thing among others, and so run on tables."""
    lines = [f"strategy {program.strategy}."] if program.strategy else []
    for a in program.inputs + program.concluded:
        kind = {"single": "one of red, green, blue", "multi": "any of red, green, blue"}.get(a.kind, a.kind)
        name = a.name + argument
        lines.append(f'ask {name}: {kind} "?".' if a.asked else f"attribute {name}: {kind}.")
        if a.kind == "number":
            lines.append(f"fuzzy {a.name} 0..10: low = falling(2, 6); high = rising(3, 8).")
    lines += [f"{a.name}{argument} = {spell_term(a.formula, argument)}." for a in program.formulas]
    for rule in program.rules:
        head = f"{spell(('is', rule.attribute, rule.value), argument)} cf {rule.cf}"
        body = " and ".join(spell(part, argument) for part in rule.conditions)
        heading = "default" if rule.priority == -math.inf else f"rule {rule.name} priority {rule.priority}:"
        lines.append(f"{heading} {head} if {body}.")
    return "\n".join(lines)


def random_answers(rng, attributes, certain=False, share=0.75):
    answers = {}
    for a in attributes:
        if a.asked and rng.random() < share:
            cf = 1 if certain else rng.choice([1, 1, 1, 0.8, 0.5, 0.1])
            answers[a.name] = rng.choice(a.values), cf * (rng.choice([1, -1]) if a.kind == "yesno" else 1)
    return answers
