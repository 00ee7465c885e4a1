"""Which languages there are, which of them a visitor wants, and educe's own words in each."""

from __future__ import annotations

import gettext
import glob
import io
import re
from collections.abc import Sequence
from functools import cache
from pathlib import Path

from educe import messages
from educe.errors import Error
from educe.messages import Translations
from educe.session.rulebase import Rulebase
from educe.translation.po_files import read_catalog
from educe.types.locales import Locale

LOCALES = Path(messages.__file__).parent / "locales"
_TAG = re.compile(r"[A-Za-z]{2,3}([-_][A-Za-z0-9]{2,8}){0,3}")
_WISH = re.compile(r"\s*([\w-]+)\s*(?:;\s*q=([01](?:\.\d*)?))?\s*", re.ASCII)


def language_tag(text: str) -> str:
    """In its usual spelling, such as `pt-BR`."""
    locale = Locale.named(text)
    if locale is None:
        mend = "give its code, such as vi, de or pt-BR"
        raise Error(f"there is no language called `{text}`", help=mend, code="unknown-language")
    return locale.tag


def own_language(rulebase: Rulebase) -> str:
    locale = rulebase.program.locale
    return locale.tag if locale else "en"


def po_files(rulebase: Rulebase) -> dict[str, Path]:
    """By language, each `NAME.LANGUAGE.po` beside the knowledge base."""
    path = rulebase.path
    found = sorted(path.parent.glob(f"{glob.escape(path.stem)}.*.po")) if path else []
    written = {file.name[len(path.stem) + 1 : -len(".po")]: file for file in found} if path else {}
    locales = {file: Locale.named(tag) for tag, file in written.items() if _TAG.fullmatch(tag)}
    return {locale.tag: file for file, locale in locales.items() if locale}


def languages(rulebase: Rulebase) -> list[str]:
    """The knowledge base's own language, and then those that it is translated into."""
    return list(dict.fromkeys([own_language(rulebase), *po_files(rulebase)]))


def best_language(accepted: str, available: Sequence[str]) -> str:
    """The one that best suits an `Accept-Language` header, or else the first."""
    wishes = [found for part in accepted.split(",")[:30] if (found := _WISH.fullmatch(part))]
    for wish in sorted(wishes, key=lambda found: -float(found[2] or 1)):
        if float(wish[2] or 1) and (language := nearest(wish[1], available)):
            return language
    return available[0]


def nearest(wanted: str, available: Sequence[str]) -> str | None:
    """The same language, and of several the one that agrees on most: `de-AT` finds `de`, and `pt` finds `pt-BR`."""
    parts = wanted.lower().replace("_", "-").split("-")

    def agreement(tag: str) -> tuple[int, int]:
        own = tag.lower().split("-")
        return len(set(own) & set(parts)), -len(own)

    same = [tag for tag in available if tag.lower().split("-")[0] == parts[0]]
    return max(same, key=agreement, default=None)


def language_name(language: str) -> str:
    """As its own speakers call it."""
    if language == "en":  # most knowledge bases have no other, and need not wait for Babel
        return "English"
    from babel import Locale as Data

    name = Data.parse(language, sep="-").language_name or language
    return name[0].upper() + name[1:]


def own_words(language: str) -> Translations:
    """educe's messages in a language. Those that have no translation stay English."""
    return _own_words(nearest(language, [file.stem for file in LOCALES.glob("*.po")]))


@cache
def _own_words(language: str | None) -> Translations:
    if language is None:
        return gettext.NullTranslations()
    from babel.messages.mofile import write_mo

    compiled = io.BytesIO()
    write_mo(compiled, read_catalog(LOCALES / f"{language}.po"))
    return gettext.GNUTranslations(io.BytesIO(compiled.getvalue()))
