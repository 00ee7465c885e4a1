"""Lets pytest run the `test` statements of knowledge bases.

It collects a `.kb` file that is named on the command line or matches the ini option `educe_files`. With
`--educe` it collects them all. Nothing heavy is imported until there is such a file.
"""

from __future__ import annotations

import os
import runpy
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pytest

from educe.errors import Error

if TYPE_CHECKING:
    from educe.ir.program import Test
    from educe.session.rulebase import Rulebase


def pytest_addoption(parser: pytest.Parser) -> None:
    parser.getgroup("educe").addoption("--educe", action="store_true", help="run the tests in every .kb file")
    parser.addini("educe_files", "patterns of the .kb files whose tests to run", type="args")
    parser.addini("educe_functions", "a Python file with the functions that rules call", type="paths")
    parser.addini("educe_allow", "what knowledge bases may read outside their own folders", type="paths")


def pytest_collect_file(file_path: Path, parent: pytest.Collector) -> pytest.Collector | None:
    config = parent.config
    if file_path.suffix != ".kb":
        return None
    matches = any(file_path.match(pattern) for pattern in config.getini("educe_files"))
    wanted = matches or config.getoption("educe") or parent.session.isinitpath(file_path)
    return KnowledgeFile.from_parent(parent, path=file_path) if wanted else None


class KnowledgeFile(pytest.File):
    def collect(self) -> Iterator[pytest.Item]:
        from educe.session.rulebase import load_rulebase

        modules = (runpy.run_path(str(path)) for path in self.config.getini("educe_functions"))
        functions = {name: value for names in modules for name, value in names.items() if callable(value)}
        try:
            rulebase = load_rulebase(
                self.path, functions, allow=list(map(str, self.config.getini("educe_allow")))
            )
        except Error as error:
            raise self.CollectError(str(error)) from None
        for test in rulebase.program.tests:
            yield KnowledgeTest.from_parent(self, name=test.name, rulebase=rulebase, test=test)


class KnowledgeTest(pytest.Item):
    def __init__(self, *, rulebase: Rulebase, test: Test, **arguments: Any) -> None:
        super().__init__(**arguments)
        self.rulebase = rulebase
        self.test = test
        self.funcargs: dict[
            str, object
        ] = {}  # other plug-ins, such as pytest-lsp, expect every item to have it

    def runtest(self) -> None:
        from educe.authoring.testing import run_test

        if failures := run_test(self.rulebase, self.test).failures:
            pytest.fail("\n".join(map(str, failures)), pytrace=False)

    def reportinfo(self) -> tuple[os.PathLike[str], int, str]:
        return self.test.span.source.path or self.path, self.test.span.line - 1, self.name
