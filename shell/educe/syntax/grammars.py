"""Lark's parsers for the files in `grammar/`."""

from __future__ import annotations

import sys
from contextlib import suppress
from importlib.resources import files
from typing import Any

import lark
from platformdirs import user_cache_path


def load_grammar(name: str, **options: Any) -> lark.Lark:
    """An LALR parser. Its tables are kept in the user's own cache folder, if that can be made."""
    tables: str | bool = False
    with suppress(OSError):
        folder = user_cache_path("educe", ensure_exists=True)
        tables = str(folder / f"{name}-{lark.__version__}-{sys.implementation.cache_tag}")
    grammar = files("educe.grammar").joinpath(f"{name}.lark").read_text("utf-8")
    return lark.Lark(grammar, parser="lalr", cache=tables, **options)
