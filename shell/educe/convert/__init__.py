"""Writes other tools' files as knowledge bases that give the same results."""

from __future__ import annotations

from pathlib import Path

from educe import dmn
from educe.convert import fuzzy, networks
from educe.errors import Error, LoadError
from educe.session.rulebase import load_rulebase, parse_rulebase

_WRITERS = {".bif": networks.write, ".fis": fuzzy.write, ".fcl": fuzzy.write}
SUFFIXES = (".dmn", *_WRITERS)


def convert(path: Path) -> str:
    """The text of the knowledge base, which is sure to load."""
    suffix = path.suffix.lower()
    if suffix not in SUFFIXES:
        mend = f"name a {', '.join(SUFFIXES[:-1])} or {SUFFIXES[-1]} file"
        raise LoadError([Error(f"educe cannot convert {path}", help=mend, code="unknown-format")])
    text = (
        dmn.translate(path) if suffix == ".dmn" else _WRITERS[suffix](load_rulebase(path).program, path.stem)
    )
    parse_rulebase(text)
    return text
