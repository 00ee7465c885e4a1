"""Every error that educe makes has a code, by which a program can tell its kind."""

import ast
import re
from pathlib import Path

import pytest

import educe

SOURCE = Path(educe.__file__).parent
TREES = {path: ast.parse(path.read_text("utf-8")) for path in sorted(SOURCE.rglob("*.py"))}


def last_name(node):
    return getattr(node, "id", None) or getattr(node, "attr", "")


def classes_without_a_code():
    """`Error`, and each subclass that neither names its own code nor takes other arguments."""
    names, classes = (
        {"Error"},
        [n for t in TREES.values() for n in ast.walk(t) if isinstance(n, ast.ClassDef)],
    )
    for _ in range(3):
        for each in classes:
            own = any(re.match(r"code\b|def __init__", ast.unparse(line)) for line in each.body)
            if names & set(map(last_name, each.bases)) and not own:
                names.add(each.name)
    return names


def is_message(node, function):
    """Whether it comes from an entry of a catalogue, which has a code."""
    if isinstance(node, ast.IfExp):
        return is_message(node.body, function) and is_message(node.orelse, function)
    if isinstance(node, ast.Call):
        return last_name(node.func).isupper() or is_message(node.func, function)
    if isinstance(node, ast.Subscript):
        return is_message(node.value, function)
    if isinstance(node, ast.Name):
        inside = list(ast.walk(function))
        typed = [
            ast.unparse(n.annotation or n) for n in inside if isinstance(n, ast.arg) and n.arg == node.id
        ]
        given = [n.value for n in inside if isinstance(n, ast.Assign) and last_name(n.targets[0]) == node.id]
        if typed or given:
            others = [value for value in given if node not in ast.walk(value)]
            return {*typed} <= {"Message", "Wording"} and all(is_message(v, ast.Pass()) for v in others)
    return last_name(node).isupper()


def faults(tree, names):
    scopes = [node for node in ast.walk(tree) if isinstance(node, ast.FunctionDef)]
    around = {id(node): scope for scope in scopes for node in ast.walk(scope)}
    for node in ast.walk(tree):
        if not isinstance(node, ast.Call):
            continue
        if last_name(node.func) in names or re.fullmatch(
            r"type\(\w*(error|fault)\w*\)", ast.unparse(node.func)
        ):
            code = next((keyword.value for keyword in node.keywords if keyword.arg == "code"), None)
            if isinstance(code, ast.Constant):
                if not re.fullmatch(r"[a-z0-9]+([-.][a-z0-9]+)*", code.value):
                    yield node.lineno
            elif not code and not (node.args and is_message(node.args[0], around.get(id(node), tree))):
                yield node.lineno


def test_no_error_is_made_without_a_code():
    names = classes_without_a_code()
    assert {"LimitError", "AnswerError"} <= names
    found = [f"{path.relative_to(SOURCE)}:{n}" for path, tree in TREES.items() for n in faults(tree, names)]
    assert not found, "give these a `code=`, or a Message from a catalogue:\n" + "\n".join(found)


@pytest.mark.parametrize(
    ("line", "coded"),
    [
        ('Error("x", span)', False),
        ('Error(f"{x}", code="Not Kebab")', False),
        ('text = "x"; Error(text)', False),
        ("Error(error.message)", False),
        ("type(error)(str(error))", False),
        ('Error("x", code="no-file")', True),
        ("Error(m.NO_FILE(name=name))", True),
        ("cause = m.A() if x else m.B(); Error(cause)", True),
    ],
)
def test_the_check_tells_them_apart(line, coded):
    assert list(faults(ast.parse(f"def f():\n  {line}"), {"Error"})) == ([] if coded else [2])
