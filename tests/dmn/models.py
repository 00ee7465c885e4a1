"""Writes small DMN models."""

from xml.sax.saxutils import escape, quoteattr

NAMESPACE = "https://www.omg.org/spec/DMN/20191111/MODEL/"


def tag(tag, /, *content, **attributes):
    written = "".join(f" {key}={quoteattr(value)}" for key, value in attributes.items() if value)
    return f"<{tag}{written}>{''.join(content)}</{tag}>"


def feel(name, text):
    return tag(name, tag("text", escape(text))) if text is not None else ""


def box(logic):
    """Text that is not XML yet is a literal expression."""
    return logic if logic.startswith("<") else feel("literalExpression", logic)


def model(*parts, namespace=NAMESPACE):
    return (
        f'<?xml version="1.0"?>\n<definitions xmlns="{namespace}" name="m">\n'
        + "\n".join(parts)
        + "</definitions>"
    )


def item(name, type="", allowed=None, *components, many=False, element="itemDefinition"):
    parts = tag("typeRef", type) * bool(type), feel("allowedValues", allowed), *components
    return tag(element, *parts, name=name, isCollection="true" * many)


def part(name, type="", allowed=None):
    return item(name, type, allowed, element="itemComponent")


def given(name, type="number"):
    return tag("inputData", tag("variable", name=name, typeRef=type), id=name, name=name)


def decision(name, logic, *required, type=""):
    links = (tag("informationRequirement", tag("requiredDecision", href=f"#{each}")) for each in required)
    return tag(
        "decision", tag("variable", name=name, typeRef=type), *links, logic and box(logic), id=name, name=name
    )


def knowledge(name, parameters, logic):
    formal = (tag("formalParameter", name=each) for each in parameters)
    return tag("businessKnowledgeModel", tag("encapsulatedLogic", *formal, box(logic)), id=name, name=name)


def invocation(name, **arguments):
    bindings = (tag("binding", tag("parameter", name=key), box(value)) for key, value in arguments.items())
    return tag("invocation", box(name), *bindings)


def context(result=None, **entries):
    named = (tag("contextEntry", tag("variable", name=key), box(value)) for key, value in entries.items())
    return tag("context", *named, tag("contextEntry", box(result)) if result else "")


def output(name="", values=None, default=None):
    return tag("output", feel("outputValues", values), feel("defaultOutputEntry", default), name=name)


def table(policy, inputs, rows, outputs=None, note=""):
    """An input is its expression, or that with its listed values. A row has its tests and then its outputs."""
    pairs = [each if isinstance(each, tuple) else (each, None) for each in inputs]
    columns = (
        tag("input", feel("inputExpression", text), feel("inputValues", values)) for text, values in pairs
    )
    rules = (
        tag(
            "rule",
            tag("description", escape(note)) * bool(note),
            *(feel("inputEntry" if i < len(inputs) else "outputEntry", cell) for i, cell in enumerate(row)),
        )
        for row in rows
    )
    policy, _, aggregation = policy.partition("/")
    return tag(
        "decisionTable", *columns, *(outputs or [output()]), *rules, hitPolicy=policy, aggregation=aggregation
    )


def values(kb, case):
    """Each goal's value; None for DMN's null, and its status where it is undecided."""
    outcomes = kb.run(case)
    statuses = {"none": None, "unknown": "unknown", "conflict": "conflict"}
    return {name: statuses.get(outcomes[name].status, outcomes[name].value) for name in outcomes}
