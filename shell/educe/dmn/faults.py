"""The errors of a DMN model, and how they get their place."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager

from educe.errors import Error, Span


def unsupported(what: str, mend: str | None = None, span: Span | None = None) -> Error:
    """Valid DMN that a knowledge base cannot say exactly."""
    return Error(f"educe does not cover {what}", span, mend, code="dmn-unsupported")


def invalid(cause: str, mend: str | None = None, span: Span | None = None) -> Error:
    return Error(cause, span, mend, code="dmn-invalid")


class AlreadyReported(Exception):
    """A decision cannot be translated, and its errors, or those of what it reads, are collected."""


@contextmanager
def located(span: Span, part: str) -> Iterator[None]:
    """Gives an error that has no place yet this one, and names the part of the model, such as a decision."""
    try:
        yield
    except Error as error:
        if error.span:
            raise
        raise type(error)(f"{part}: {error.message}", span, error.help, code=error.code) from None
