"""The catalogues and their callers agree, also where no other test makes the call."""

import ast
import importlib
import pkgutil
import re
from collections import Counter
from pathlib import Path
from string import Formatter

import educe.messages
from educe.messages import Separator, Wording

SOURCE = Path(educe.__file__).parent
CATALOGUES = {
    found.name: vars(importlib.import_module(found.name))
    for found in pkgutil.walk_packages(educe.messages.__path__, "educe.messages.")
}


def entries(thing):
    if isinstance(thing, Wording | Separator):
        yield thing
    elif isinstance(thing, dict | tuple | list):
        for part in thing.values() if isinstance(thing, dict) else thing:
            yield from entries(part)


ENTRIES = {
    entry
    for names in CATALOGUES.values()
    for name, thing in names.items()
    if not name.startswith("__")
    for entry in entries(thing)
}


def fields(wording):
    templates = wording.english + (wording.plural or "")
    named = {field for _, field, _, _ in Formatter().parse(templates) if field is not None}
    return named | {"count"} if wording.plural else named


def imported(tree):
    """What a module takes from the catalogues, under the dotted names by which it can call them."""
    found = {}
    for node in ast.walk(tree):
        for alias in node.names if isinstance(node, ast.ImportFrom) else ():
            local = alias.asname or alias.name
            if catalogue := CATALOGUES.get(f"{node.module}.{alias.name}"):
                found |= {f"{local}.{name}": thing for name, thing in catalogue.items()}
            elif node.module in CATALOGUES:
                found[local] = CATALOGUES[node.module][alias.name]
    return found


def calls():
    for path in SOURCE.rglob("*.py"):
        if "educe.messages" in (text := path.read_text(encoding="utf-8")):
            tree = ast.parse(text)
            known = imported(tree)
            for node in ast.walk(tree):
                if isinstance(node, ast.Call) and isinstance(node.func, ast.Name | ast.Attribute):
                    if isinstance(wording := known.get(ast.unparse(node.func)), Wording):
                        yield f"{path.relative_to(SOURCE)}:{node.lineno}", wording, node


def test_a_code_names_one_wording():
    codes = Counter(entry.code for entry in ENTRIES)
    assert [code for code, times in codes.items() if times > 1] == []
    assert [code for code in codes if not re.fullmatch(r"[a-z0-9]+([.-][a-z0-9]+)*", code)] == []


def test_fields_are_plain_names_that_a_translator_can_move():
    wordings = (entry for entry in ENTRIES if isinstance(entry, Wording))
    assert [wording.code for wording in wordings if not all(map(str.isidentifier, fields(wording)))] == []


def test_every_call_supplies_the_fields_of_its_wording():
    faults = []
    for place, wording, call in calls():
        given = {keyword.arg for keyword in call.keywords}
        if call.args or None not in given and not fields(wording) <= given:
            faults.append(f"{place}: {wording.code} needs {sorted(fields(wording))}")
    assert faults == []
