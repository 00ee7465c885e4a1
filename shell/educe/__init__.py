"""educe: a rule-based expert system shell.

The public names are imported when first used, so that `educe --help` starts quickly.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from educe.errors import AnswerError, Error, HostError, LimitError, LoadError
from educe.limits import Limits

if TYPE_CHECKING:
    from educe.api import KnowledgeBase, Session, load, parse
    from educe.explain.tree import Justification
    from educe.frontends.web.server import asgi
    from educe.reasoners.logic import Proof, prove
    from educe.session.question import Question
    from educe.session.result import Outcome, Result
    from educe.types.values import Structure

_HOMES = {
    "KnowledgeBase": "api",
    "load": "api",
    "parse": "api",
    "Question": "session.question",
    "Outcome": "session.result",
    "Result": "session.result",
    "Session": "api",
    "Justification": "explain.tree",
    "asgi": "frontends.web.server",
    "prove": "reasoners.logic",
    "Proof": "reasoners.logic",
    "Structure": "types.values",
}
__all__ = [
    "AnswerError",
    "Error",
    "HostError",
    "Justification",
    "KnowledgeBase",
    "LimitError",
    "Limits",
    "LoadError",
    "Outcome",
    "Proof",
    "Question",
    "Result",
    "Session",
    "Structure",
    "asgi",
    "load",
    "parse",
    "prove",
]


def __getattr__(name: str) -> Any:
    if name == "__version__":
        return import_module("importlib.metadata").version("educe")
    if name not in _HOMES:
        raise AttributeError(f"module 'educe' has no attribute {name!r}")
    globals()[name] = getattr(import_module(f"educe.{_HOMES[name]}"), name)
    return globals()[name]


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
