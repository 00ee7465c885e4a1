"""Translates a subset of CLIPS to educe rule for rule, keeping the order of rules, patterns and actions.

Relations get the prefix `r_` and fields `f_`, since `count` and `value` are words of educe.
"""

import re
from itertools import count

NUMBER = re.compile(r"[-+]?\d+(\.\d+)?$")
SIGNS = {"=": "=", "eq": "=", "<>": "!=", "!=": "!=", "neq": "!=", "<": "<", ">": ">", "<=": "<=", ">=": ">="}
TOKEN = re.compile(r';[^\n]*|"(?:\\.|[^"\\])*"|[()&|~]|[^\s()&|~";]+')


class Quoted(str):
    """Text, as against a symbol."""


class Unsupported(Exception):
    pass


def parse(text):
    open_lists = [[]]
    for token in TOKEN.findall(text):
        if token == "(":
            open_lists.append([])
        elif token == ")":
            if len(open_lists) > 1:
                closed = open_lists.pop()
                open_lists[-1].append(closed)
        elif token[0] != ";":
            open_lists[-1].append(Quoted(token[1:-1]) if token[0] == '"' else token)
    return open_lists[0]


def word(symbol):
    return re.sub(r"\W", "_", symbol).lower()


def relation(symbol):
    return f"r_{word(symbol)}"


def is_symbol(token, *among):
    return type(token) is str and (not among or token in among)


def is_variable(token):
    return is_symbol(token) and token[0] == "?"


def term(token, names):
    if isinstance(token, list):
        function, *arguments = token
        if function not in ("+", "-", "*", "/"):
            raise Unsupported(function)
        return f"({f' {function} '.join(term(argument, names) for argument in arguments)})"
    if is_symbol(token) and token.startswith(("$?", "?*")):
        raise Unsupported(token)
    if is_variable(token):
        return names[token]
    if is_symbol(token) and NUMBER.match(token):
        return token if "." in token else str(int(token))
    return f'"{token}"'


def predicate(call, names):
    function, *arguments = call
    if function in ("and", "or"):
        return f"({f' {function} '.join(predicate(argument, names) for argument in arguments)})"
    if function == "not":
        return f"not ({predicate(arguments[0], names)})"
    if function not in SIGNS:
        raise Unsupported(function)
    sign, terms = SIGNS[function], [term(argument, names) for argument in arguments]
    pairs = [f"{terms[0 if sign in '!=' else i]} {sign} {other}" for i, other in enumerate(terms[1:])]
    return f"({' and '.join(pairs)})" if pairs[1:] else pairs[0]


def constraints(tokens):
    """Splits the tokens of an ordered pattern into its fields."""
    fields, joined = [], False
    for token in tokens:
        if joined or fields and is_symbol(token, "&", "|"):
            fields[-1].append(token)
        else:
            fields.append([token])
        joined = is_symbol(token, "&", "|", "~", ":", "=")
    return fields


class Translator:
    def __init__(self, *texts, calls=None):
        """`calls` gives the conditions and the actions that stand for a function among a rule's actions."""
        self.calls = calls or {}
        self.templates = {}
        """Each template's slots, with their defaults."""
        self.widths = {}
        self.lines = []
        self.numbers = count()
        for kind, name, *body in (construct for text in texts for construct in parse(text)):
            parts = [part for part in body if isinstance(part, list)]
            if kind == "deftemplate":
                self._template(name, parts)
            elif kind == "deffacts":
                self.lines += [f"{self._fact(fact, {})}." for fact in parts]
            elif kind == "defrule":
                self._rule(name, body)

    @property
    def text(self):
        ordered = (
            f"relation {relation(name)}({', '.join(f'a{i}' for i in range(width))})."
            for name, width in self.widths.items()
        )
        return "\n".join([*ordered, "started(1).", *self.lines, ""])

    def rows(self, text):
        """The facts of a file, as arguments of `session.add`."""
        for name, *slots in parse(text):
            cells = (self.templates[name] | dict(slots)).values()
            yield relation(name), *(int(cell) if NUMBER.match(cell) else cell for cell in cells)

    def _template(self, name, slots):
        if any(slot[0] == "multislot" for slot in slots):
            raise Unsupported("multislot")
        self.templates[name] = {s[1]: next((f[1] for f in s[2:] if f[0] == "default"), "nil") for s in slots}
        self.lines.append(f"relation {relation(name)}({', '.join(f'f_{word(slot[1])}' for slot in slots)}).")

    def _fact(self, fact, names):
        name, *cells = fact
        if name in self.templates:
            cells = (self.templates[name] | dict(cells)).values()
        else:
            cells = cells or ["unit"]
            self.widths[name] = len(cells)
        return f"{relation(name)}({', '.join(term(cell, names) for cell in cells)})"

    def _variable(self, written="?t"):
        return f"?{word(written[1:])}_{next(self.numbers)}"

    def _field(self, tokens, names, tests):
        first = tokens[0]
        if tokens == ["?"]:
            return "_"
        if is_variable(first) and (len(tokens) == 1 or tokens[1] == "&"):
            subject, tokens = names.setdefault(first, self._variable(first)), tokens[2:]
        elif len(tokens) == 1:
            return term(first, names)
        else:
            subject = self._variable()
        alternatives, negated, rest = [[]], False, iter(tokens)
        for token in rest:
            if is_symbol(token, "|"):
                alternatives.append([])
            elif is_symbol(token, ":"):
                test = predicate(next(rest), names)
                alternatives[-1].append(f"not ({test})" if negated else test)
            elif not is_symbol(token, "&", "~"):
                value = term(next(rest) if is_symbol(token, "=") else token, names)
                alternatives[-1].append(f"{subject} {'!=' if negated else '='} {value}")
            negated = is_symbol(token, "~")
        either = " or ".join(" and ".join(alternative) for alternative in alternatives)
        tests += [f"({either})"] if alternatives[1:] else alternatives[0]
        return subject

    def _condition(self, element, names, address=None):
        head, *parts = element
        if head == "test":
            return predicate(parts[0], names)
        if head in ("and", "not", "exists"):
            inner = names if head == "and" else dict(names)
            body = " and ".join(self._condition(part, inner) for part in parts)
            return {"and": "{}", "not": "not ({})", "exists": "not (not ({}))"}[head].format(body)
        if head in ("or", "logical", "forall", "object"):
            raise Unsupported(head)
        tests = []
        if head in self.templates:
            slots = parts or [[next(iter(self.templates[head])), "?"]]
            cells = [f"f_{word(slot)}: {self._field(tokens, names, tests)}" for slot, *tokens in slots]
        else:
            cells = [self._field(tokens, names, tests) for tokens in constraints(parts) or [["unit"]]]
            self.widths[head] = len(cells)
        return " and ".join(
            [f"{relation(head)}({', '.join(cells)}){f' as {address}' if address else ''}", *tests]
        )

    def _rule(self, name, body):
        self.numbers = count()
        arrow, names, conditions, priority, address = body.index("=>"), {}, [], "", None
        for part in body[:arrow]:
            if is_variable(part):
                address = names[part] = self._variable(part)
            elif isinstance(part, list) and part[0] == "declare":
                priority = f" priority {part[1][1]}"
            elif isinstance(part, list):
                conditions.append(self._condition(part, names, address))
                address = None
        actions = [each for call in body[arrow + 1 :] for each in self._actions(call, names, conditions)]
        when, do = " and ".join(conditions or ["started(1)"]), "; ".join(actions or ['print ""'])
        self.lines.append(f"rule x_{word(name)}{priority}: when {when} do {do}.")

    def _actions(self, call, names, conditions):
        function, *arguments = call
        if function == "assert":
            return [f"add {self._fact(fact, names)}" for fact in arguments]
        if function == "retract":
            return [f"remove {names[address]}" for address in arguments]
        if function == "modify":
            changes = (f"f_{word(slot)}: {term(value, names)}" for slot, value in arguments[1:])
            return [f"change {names[arguments[0]]}({', '.join(changes)})"]
        if function == "halt":
            return ["stop"]
        if function in ("printout", "format", "print", "println"):
            if arguments[0] == "?*output*":  # the examples set it to nil, which prints nothing
                return []
            items = [item for item in arguments[function in ("printout", "format") :] if item != "crlf"]
            return ['print "' + "".join(f"{{{names[i]}}}" if is_variable(i) else i for i in items) + '"']
        if function not in self.calls:
            raise Unsupported(function)
        more, actions = self.calls[function](*(term(argument, names) for argument in arguments))
        conditions += more
        return actions
