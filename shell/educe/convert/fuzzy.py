"""A fuzzy system as text, from the statements that its reader made."""

from __future__ import annotations

import math

from educe.dmn.writing import WIDTH, shown, spelt
from educe.ir.program import Program
from educe.messages import reasoners as wordings
from educe.syntax import nodes as s
from educe.types.values import spell
from educe.types.words import quote


def write(program: Program, title: str) -> str:
    statements = program.statements
    titles = [each.value.value for each in statements if isinstance(each, s.Setting)] or [title]
    ranges = [each for each in statements if isinstance(each, s.Fuzzy)]
    questions = [
        f"ask {spelt(attribute.name)}: number {shown(str(wordings.WHAT_IS(name=attribute.name)))}."
        for attribute in program.attributes
        if attribute.asked
    ]
    rules = [_rule(each) for each in statements if isinstance(each, s.Rule)]
    parts = [[f"title {quote(titles[0])}."], questions, *([_sets(each)] for each in ranges), rules]
    return "\n\n".join("\n".join(lines) for lines in parts if lines) + "\n"


def _sets(fuzzy: s.Fuzzy) -> str:
    using = f" using {', '.join(word.text for word in fuzzy.using)}" if fuzzy.using else ""
    sets = ";\n".join(f"  {spelt(name.text)} = {_text(shape)}" for name, shape in fuzzy.sets)
    return f"fuzzy {spelt(fuzzy.name.text)} {spell(fuzzy.low)}..{spell(fuzzy.high)}{using}:\n{sets}."


def _rule(rule: s.Rule) -> str:
    [branch] = rule.branches
    conclusions = "; ".join(map(_conclusion, branch.conclusions))
    if rule.priority == -math.inf or branch.condition is None:
        return f"default {conclusions}."
    name = rule.name or ""
    label = name if name.isdecimal() or name.isidentifier() and name == spelt(name) else quote(name)
    parts = [f"rule {label}:", f"if {_text(branch.condition)}", f"then {conclusions}."]
    return (" " if sum(map(len, parts)) < WIDTH - 2 else "\n  ").join(parts)


def _conclusion(conclusion: s.Conclusion) -> str:
    weight = _text(conclusion.weight.words[0]) if conclusion.weight else "1"
    return _text(conclusion.claim) + f" cf {weight}" * (weight != "1")


def _text(node: s.Expression) -> str:
    if isinstance(node, s.Name):
        return spelt(node.text)
    if isinstance(node, s.Literal):
        return spell(node.value)
    if isinstance(node, s.Call):
        return f"{node.name.text}({', '.join(map(_text, node.arguments))})"
    if isinstance(node, s.ListOf):
        return f"[{', '.join(map(_text, node.items))}]"
    if isinstance(node, s.Words):
        return " ".join(map(_text, node.words))
    if isinstance(node, s.Is):
        return f"{_text(node.subject)} is {'not ' * node.negated}{_text(node.value)}"
    if isinstance(node, s.Not):
        return f"not ({_text(node.part)})"
    if isinstance(node, s.Junction):
        parts = (f"({_text(part)})" if isinstance(part, s.Junction) else _text(part) for part in node.parts)
        return f" {node.word} ".join(parts)
    assert isinstance(node, s.Arithmetic | s.Comparison)
    first, *others = (_operand(operand, node.operators[0]) for operand in node.operands)
    return " ".join([first, *(f"{sign} {text}" for sign, text in zip(node.operators, others, strict=True))])


def _operand(node: s.Expression, sign: str) -> str:
    text = _text(node)
    if isinstance(node, s.Arithmetic):
        is_plain = sign in "+-" and node.operators[0] not in "+-"
        return text if is_plain else f"({text})"
    return f"({text})" if sign == "^" and text.startswith("-") else text
