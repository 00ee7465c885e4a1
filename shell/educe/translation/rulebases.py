"""A knowledge base in another language, and the `.po` file beside it that holds its translation."""

from __future__ import annotations

import io
import re
from pathlib import Path
from typing import NamedTuple

from educe.errors import Error, LoadError
from educe.files import read_text, write_text
from educe.session.rulebase import Rulebase
from educe.syntax import nodes as s
from educe.syntax.parser import source_of
from educe.translation.languages import language_tag, nearest, own_language, po_files
from educe.translation.po_files import read_catalog
from educe.translation.texts import Text, with_texts

_BRACES = re.compile(r"\{([^{}]*)\}")
_HEADER = """\
# The texts of {name}. Write each translation after msgstr; an empty or fuzzy one is not used.
# Keep each {{...}} as it is, though it may move within its sentence."""


class Progress(NamedTuple):
    path: Path
    texts: int
    translated: int
    fuzzy: int
    """Translations of a text that has changed since, which wait for a translator's look."""


def translated(rulebase: Rulebase, language: str) -> Rulebase:
    """The same rules, with the author's texts in that language. A text without a translation stays as it is."""
    files = po_files(rulebase)
    tag = nearest(language, list(dict.fromkeys([own_language(rulebase), *files])))
    if tag not in files:
        return rulebase
    entries = {entry.id: entry for entry in read_catalog(files[tag]) if entry.id and not entry.fuzzy}
    errors = []

    def translate(text: Text) -> str | None:
        entry = entries.get(text.text)
        if entry is None or not isinstance(entry.string, str) or not entry.string:
            return None
        if differing := _expressions(text.text) ^ _expressions(entry.string):
            cause = f"{files[tag]}:{entry.lineno}: only one of a text and its translation has `{{{min(differing)}}}`"
            errors.append(Error(cause, text.span, "keep each `{…}` as it is", code="bad-translation"))
        return entry.string

    statements = [
        _in_language(statement, tag, rulebase) for statement in with_texts(rulebase.program, translate)
    ]
    if errors:
        raise LoadError(errors)
    return rulebase.reworded(statements)


def _expressions(text: str) -> set[str]:
    """A translation may hold no others than its original, so that it can change only the wording."""
    return {" ".join(found.split()) for found in _BRACES.findall(text)}


def _in_language(statement: s.Statement, language: str, rulebase: Rulebase) -> s.Statement:
    """Dates and numbers follow the language, and `letter.md` gives way to `letter.vi.md` if that is there."""
    if isinstance(statement, s.Setting) and statement.word == "locale":
        return statement._replace(value=statement.value._replace(value=language))
    if isinstance(statement, s.Document) and (origin := statement.origin):
        written = Path(origin.location)
        location = str(written.with_name(f"{written.stem}.{language}{written.suffix}"))
        folder = origin.span.source.path.parent if origin.span.source.path else rulebase.access.folder
        if (folder / location).is_file():
            path = rulebase.access.locate(location, origin.span)
            quoted = source_of(str(path), f'"{read_text(path, origin.span)}"', path).whole
            return statement._replace(text=s.Literal(quoted.text[1:-1], quoted), origin=None)
    return statement


def write_translation(rulebase: Rulebase, language: str) -> Progress:
    """Write the `.po` file for a language, or bring it up to date. No translation in it is ever dropped."""
    from babel.messages.catalog import Catalog
    from babel.messages.pofile import write_po

    assert rulebase.path is not None
    tag = language_tag(language)
    path = po_files(rulebase).get(tag) or rulebase.path.with_name(f"{rulebase.path.stem}.{tag}.po")
    template = Catalog(fuzzy=False)

    def note(text: Text) -> None:
        place = text.span.place.rpartition(":")
        entry = template.add(text.text, locations=[(place[0], int(place[2]))], auto_comments=[text.role])
        entry.flags.clear()  # Babel takes `5% of` for a format of Python's

    list(with_texts(rulebase.program, note))
    if path.exists():
        catalog = read_catalog(path)
        catalog.charset = "utf-8"
    else:
        header = _HEADER.format(name=rulebase.path.name)
        catalog = Catalog(
            tag.replace("-", "_"), project=rulebase.path.stem, header_comment=header, fuzzy=False
        )
    obsolete = dict(catalog.obsolete)
    for key in template:
        if key.id and key.id in obsolete and key.id not in catalog:  # a text that has come back
            catalog[key.id] = obsolete.pop(key.id)
    catalog.update(template, update_creation_date=False)
    catalog.obsolete = {key: entry for key, entry in {**obsolete, **catalog.obsolete}.items() if entry.string}
    written = io.BytesIO()
    write_po(written, catalog, width=110, include_previous=True)
    write_text(path, written.getvalue().decode())
    done = [entry for entry in catalog if entry.id and entry.string]
    fuzzy = sum(entry.fuzzy for entry in done)
    return Progress(path, len(catalog), len(done) - fuzzy, fuzzy)
