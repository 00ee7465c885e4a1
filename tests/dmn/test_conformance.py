"""The models of the DMN Technology Compatibility Kit give the results that come with them."""

from decimal import Decimal
from xml.etree import ElementTree

import pytest

import educe

XSI = "{http://www.w3.org/2001/XMLSchema-instance}"


def read(node):
    if (value := node.find("{*}value")) is not None:
        if value.get(f"{XSI}nil"):
            return None
        type = value.get(f"{XSI}type").partition(":")[2]
        return {"string": str, "boolean": "true".__eq__}.get(type, Decimal)(value.text)
    if (items := node.find("{*}list")) is not None:
        return [*map(read, items)]
    return {part.get("name"): read(part) for part in node.findall("{*}component")}


def flattened(name, value):
    if isinstance(value, list) and value and isinstance(value[0], dict):
        value = {key: [row[key] for row in value] for key in value[0]}
    if isinstance(value, dict):
        return [pair for key, part in value.items() for pair in flattened(f"{name}_{key}", part)]
    return [(name, tuple(value) if isinstance(value, list) else value)]


@pytest.mark.parametrize("converted", [False, True])
def test_each_model_gives_its_results(data, cli, tmp_path, converted):
    checked = 0
    for path in sorted(data.glob("dmn/*/*.dmn")):
        copy = tmp_path / f"{path.stem}.kb"
        if converted:
            assert cli("convert", path, "-o", copy).exit_code == 0
        kb = educe.load(copy if converted else path)
        for case in ElementTree.parse(next(path.parent.glob("*-test-*.xml"))).findall("{*}testCase"):
            result = kb.run({node.get("name"): read(node) for node in case.findall("{*}inputNode")})
            for node in case.findall("{*}resultNode"):
                for name, expected in flattened(node.get("name"), read(node.find("{*}expected"))):
                    close = (
                        pytest.approx(expected, abs=Decimal("1e-8"))
                        if type(expected) is Decimal
                        else expected
                    )
                    assert result.to_dict()["goals"].keys() >= {name}
                    assert result[name].value == close, (path.name, case.get("id"), name)
                    checked += 1
    assert checked >= 80
