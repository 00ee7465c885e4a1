"""Declares the lists of `ask each`, and lowers their texts."""

from __future__ import annotations

from dataclasses import replace

from educe.errors import Error
from educe.ir import program as p
from educe.ir.attributes import Attribute, Kind
from educe.ir.lowering.conditions import Lowering
from educe.ir.lowering.domains import declared_domain, kind_of
from educe.ir.lowering.vocabulary import Vocabulary
from educe.ir.members import Field, Members
from educe.ir.scopes import close_scopes, free
from educe.phrases import suggest
from educe.syntax import nodes as s
from educe.types.domains import Domain


def declare_list(vocabulary: Vocabulary, statement: s.AskEach) -> None:
    arity, labelled = 1 if statement.owner else 0, vocabulary.program.names.get(statement.name.key)
    if labelled and not (labelled.asked or labelled.valued) and labelled.arity == arity:
        attribute = labelled  # an `attribute` statement has given it its label
        attribute.kind, attribute.domain = Kind.MULTI, Domain()
    else:
        attribute = vocabulary.fresh(statement.name, arity, Kind.MULTI, None)
    attribute.question = statement.question.value
    attribute.fields = (f"?{statement.owner.key}",) if statement.owner else ()
    members = vocabulary.program.lists[statement.name.key] = Members(attribute, statement.name.key)
    for written in statement.fields:
        with vocabulary.collecting():
            _declare_field(vocabulary, members, written)


def _declare_field(vocabulary: Vocabulary, members: Members, written: s.Declaration) -> None:
    name, lists = s.name_of(written.subject), vocabulary.program.lists.values()
    domain = declared_domain(vocabulary, written.type)
    kind = kind_of(written.type, domain)
    attribute = vocabulary.program.names.get(name.key)
    if attribute is None:
        attribute = vocabulary.fresh(name, 1, kind, replace(domain, choices=dict(domain.choices)))
    elif name.key in members.fields or attribute.arity != 1 or _is_other_input(attribute, vocabulary):
        raise Error(
            f"`{name.text}` is already declared at {attribute.span.place}",
            name.span,
            f"give the field a name of its own, such as `{members.key}_{name.key}`",
            code="duplicate-declaration",
        )
    elif attribute.kind is Kind.YESNO and not any(name.key in other.fields for other in lists):
        attribute.kind, attribute.domain = (
            kind,
            replace(domain),
        )  # an `attribute` statement gave only its label
    else:
        _widen(attribute, kind, domain, name)
    assert written.text is not None
    field = Field(
        attribute, domain, written.text.value, written.help.value if written.help else None, written.span
    )
    members.fields[name.key] = field
    if not attribute.asked:
        attribute.question, attribute.help = field.question, field.help
        attribute.fields = attribute.fields or members.variables[:1]


def _is_other_input(attribute: Attribute, vocabulary: Vocabulary) -> bool:
    fields = (field for members in vocabulary.program.lists.values() for field in members.fields.values())
    return attribute.asked and all(field.attribute is not attribute for field in fields)


def _widen(attribute: Attribute, kind: Kind, domain: Domain, name: s.Name) -> None:
    """Lists that share a field may differ in its choices and its range, but in nothing else."""
    shared = attribute.domain
    if (kind, domain.type, domain.unit) != (attribute.kind, shared.type, shared.unit):
        raise Error(
            f"`{name.text}` has another type or unit at {attribute.span.place}",
            name.span,
            "give both the same, or give one field another name",
            code="type-mismatch",
        )
    for key, choice in domain.choices.items():
        domain.choices[key] = shared.choices.setdefault(key, choice)
    shared.labels = domain.labels | shared.labels
    shared.low = None if shared.low is None or domain.low is None else min(shared.low, domain.low)
    shared.high = None if shared.high is None or domain.high is None else max(shared.high, domain.high)


def link_owner(vocabulary: Vocabulary, statement: s.AskEach) -> None:
    """This comes after all lists are declared, so that an owner may stand later in the file."""
    lists, written = vocabulary.program.lists, statement.owner
    if written is None or statement.name.key not in lists:
        return
    members, owner = lists[statement.name.key], lists.get(written.key)
    if owner is None:
        mend = suggest(written.text, lists) or f'declare it: `ask each {written.text} "…?".`'
        raise Error(f"`{written.text}` is not a list", written.span, mend, code="bad-list")
    if members.variables[0] in owner.variables:
        message = f"`{members.name}` would belong to its own members"
        raise Error(message, written.span, "leave out `of`, or name another list", code="bad-list")
    members.owner, owner.lists[members.key] = owner, members
    members.attribute.owned = True


def lower_list_texts(vocabulary: Vocabulary, statement: s.AskEach) -> None:
    members = vocabulary.program.lists.get(statement.name.key)
    if members is None or statement.owner and not members.owner:
        return  # its declaration was refused

    def lower(text: s.Literal | None, variables: tuple[str, ...]) -> p.Term | None:
        with vocabulary.collecting():
            return _template(vocabulary, text, variables) if text else None
        return None

    members.prompt = lower(statement.question, members.variables[1:])
    members.more = lower(statement.more, members.variables[1:])
    members.called = lower(statement.called, members.variables)
    _lend_prompt(members.attribute, members.prompt)
    for written in statement.fields:
        if field := members.fields.get(s.name_of(written.subject).key):
            field.prompt = lower(written.text, members.variables)
            _lend_prompt(field.attribute, field.prompt)


def _template(vocabulary: Vocabulary, text: s.Literal, variables: tuple[str, ...]) -> p.Term:
    term = Lowering(vocabulary).template(text)
    close_scopes([term], variables)
    if strangers := free(term) - set(variables):
        stranger = next(node for node in p.walk(term) if type(node) is p.Var and node.name in strangers)
        known = " or ".join(f"`{name}`" for name in variables)
        raise Error(
            f"`{stranger.name}` stands for nothing here",
            stranger.span or text.span,
            f"write {known}" if known else "this question comes before there is a member to show",
            code="unbound-variable",
        )
    return term


def _lend_prompt(attribute: Attribute, prompt: p.Term | None) -> None:
    """Where an instance belongs to no list, the attribute's own prompt words the question."""
    if attribute.prompt is None and prompt and free(prompt) <= set(attribute.fields):
        attribute.prompt = prompt
