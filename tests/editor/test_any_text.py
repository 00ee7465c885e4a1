"""Properties of the server's features, on the bundled files. `EDUCE_THOROUGH=1` takes every prefix and symbol."""

import os
import random
import re
import shutil
from pathlib import Path

import pytest

import educe
from educe.errors import Error
from educe.frontends.lsp.completion import complete
from educe.frontends.lsp.diagnostics import problems
from educe.frontends.lsp.fixes import fixes
from educe.frontends.lsp.highlighting import highlight
from educe.frontends.lsp.hover import describe
from educe.frontends.lsp.outline import outline
from educe.frontends.lsp.positions import Positions
from educe.frontends.lsp.renaming import rename, replaced
from educe.frontends.lsp.symbols import Role
from educe.frontends.lsp.workspace import Workspace

BUNDLED = sorted((Path(__file__).resolve().parents[2] / "kb").glob("*.kb"))
THOROUGH = bool(os.environ.get("EDUCE_THOROUGH"))
NEW = "zq7"


def use_every_feature(workspace, path, text):
    workspace.texts[path] = text
    analyses = workspace.analyses(path)[:1]
    analysis, positions = analyses[0], Positions(text, workspace.source(path), len)
    analysis.check()
    for problem in problems(analyses, path)[-1:]:
        if problem.span and not problem.is_elsewhere:
            assert positions.offset(positions.range(problem.span).end) == min(problem.span.end, len(text))
            list(fixes(workspace, analysis, path, problem.error))
    mentions = analysis.symbols.by_file.get(path, [])
    assert min(highlight(mentions, positions), default=0) >= 0
    outline(analysis.parsed[path].statements, positions)
    assert complete(workspace, path, len(text))[0].end == len(text)
    for mention in mentions[-3:]:
        describe(analysis.symbols, mention.symbol)
        analysis.symbols.definitions(mention.symbol)


@pytest.mark.parametrize("path", BUNDLED, ids=lambda path: path.stem)
def test_no_prefix_breaks_a_feature(path):
    text, workspace = path.read_text("utf-8"), Workspace()
    ends = range(len(text) + 1)
    for end in ends if THOROUGH else random.Random(path.name).sample(ends, 5):
        use_every_feature(workspace, path, text[:end])


def results(path, old=NEW):
    """Whether each test passes, and what the answers of each give, as words with the old spelling put back."""
    kb = educe.load(path)
    cases = [
        "; ".join(each.span.text for each in statement.given)
        for statement in Workspace().analysis(path).program.statements
        if hasattr(statement, "given") and not any(each.refused for each in statement.expectations)
    ]
    reports = [str(kb.run(case)).lower().replace(NEW, old) for case in cases[:3]]
    return [test.passed for test in kb.test()], [sorted(re.findall(r"[^\W_]+", each)) for each in reports]


@pytest.mark.parametrize("bundled", BUNDLED, ids=lambda path: path.stem)
def test_renaming_keeps_all_results(bundled, tmp_path):
    shutil.copytree(bundled.parent, tmp_path / "kb")
    path = tmp_path.resolve() / "kb" / bundled.name
    workspace = Workspace()
    analysis = workspace.analyses(path)[0]
    found = dict.fromkeys(each.symbol for each in analysis.symbols.by_file[path])
    symbols = [each for each in found if each.role not in (Role.BUILT_IN, Role.TYPE)]
    random.Random(path.name).shuffle(symbols)
    expected, renamed = results(analysis.root), 0
    for symbol in symbols:
        try:
            new, places = rename(workspace, path, symbol, NEW)
        except Error as refusal:
            print(symbol, refusal.message)
            continue
        saved = {file: file.read_bytes() for file in places}
        for file, spans in places.items():
            file.write_text(replaced(spans[0].source.text, spans, new), "utf-8")
        assert results(analysis.root, symbol.key.lstrip("?")) == expected, symbol
        for file, content in saved.items():
            file.write_bytes(content)
        renamed += 1
        if renamed == 2 and not THOROUGH:
            break
    assert renamed
