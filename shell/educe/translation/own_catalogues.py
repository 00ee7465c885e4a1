"""Brings the `.po` files of educe's own words up to date with the catalogues: `make translations`."""

from __future__ import annotations

import io
import pkgutil
import sys
from collections.abc import Iterator
from importlib import import_module

from babel.messages.catalog import Catalog
from babel.messages.pofile import write_po

from educe import messages
from educe.files import write_text
from educe.messages import Separator, Wording
from educe.translation.languages import LOCALES
from educe.translation.po_files import read_catalog

FOR_VISITORS = ("web.", "public.", "type.")
"""How the codes begin that every language should have. Any other may be added to a file, and is then kept."""
_HEADER = """\
# The words of educe that the person being advised reads.
# MACHINE TRANSLATION: written by a language model, and not checked by anyone who speaks the language."""


def wordings() -> dict[str, Wording | Separator]:
    """Every entry of every catalogue, by its code."""

    def inside(thing: object) -> Iterator[Wording | Separator]:
        if isinstance(thing, Wording | Separator):
            yield thing
        elif isinstance(thing, dict | tuple | list):
            for part in thing.values() if isinstance(thing, dict) else thing:
                yield from inside(part)

    names = (found.name for found in pkgutil.iter_modules(messages.__path__) if not found.ispkg)
    modules = (vars(import_module(f"{messages.__name__}.{name}")) for name in names)
    things = (thing for module in modules for name, thing in module.items() if not name.startswith("__"))
    return {entry.code: entry for thing in things for entry in inside(thing)}


def update(language: str) -> None:
    """A translation whose English has changed is marked fuzzy, and is not used until someone has looked at it."""
    path = LOCALES / f"{language}.po"
    old = read_catalog(path) if path.exists() else Catalog(header_comment=_HEADER)
    known = {entry.context: entry for entry in old if entry.id}
    catalog = Catalog(language, project="educe", header_comment=old.header_comment, fuzzy=False)
    catalog.creation_date = catalog.revision_date = old.creation_date
    for code, wording in sorted(wordings().items()):
        plural = wording.plural if isinstance(wording, Wording) else None
        english, earlier = (wording.english, plural) if plural else wording.english, known.get(code)
        if earlier or code.startswith(FOR_VISITORS):
            entry = catalog.add(english, earlier.string if earlier else None, context=code)
            entry.flags = (
                {"fuzzy"}
                if earlier and any(earlier.string or ()) and (earlier.fuzzy or earlier.id != english)
                else set()
            )
    written = io.BytesIO()
    write_po(written, catalog, width=110)
    write_text(path, written.getvalue().decode())


if __name__ == "__main__":
    for each in sys.argv[1:] or [file.stem for file in LOCALES.glob("*.po")]:
        update(each)
