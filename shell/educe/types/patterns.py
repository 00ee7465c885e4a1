"""`matches`: regular expressions on RE2, which takes time linear in the text, whatever the pattern."""

from __future__ import annotations

from collections.abc import Callable
from functools import lru_cache

from educe.messages import values as m
from educe.types.failures import Failure


@lru_cache(maxsize=256)
def whole_match(pattern: str) -> Callable[[str], object]:
    """A test of a whole text, which gives None if it fails. Raises `Failure` for a bad pattern."""
    import re2

    options = re2.Options()
    options.log_errors, options.never_capture = False, True
    try:
        test: Callable[[str], object] = re2.compile(pattern, options).fullmatch
    except re2.error as error:
        cause = error.args[0].decode(errors="replace") if isinstance(error.args[0], bytes) else str(error)
        raise Failure(m.BAD_PATTERN(pattern=pattern[:80], cause=cause[:120])) from None
    return test
