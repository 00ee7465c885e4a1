# MOVING
# mypy: ignore-errors
from educe.engine.codegen.runtime import Context
from educe.session.calls import LoggingContext
from educe.session.journal import Advanced

spell_call = str


def Calls(calls, twin):  # noqa: N802
    twin.calls = calls.copy()
    return LoggingContext(Context(twin.rulebase.functions, twin.rulebase.program.words, twin.today), twin)


__all__ = ["Advanced", "Calls", "spell_call"]
