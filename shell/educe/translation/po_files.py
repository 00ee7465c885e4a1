"""Reading gettext's `.po` files, with Babel, which is imported only when there is one to read."""

from __future__ import annotations

import io
from pathlib import Path
from typing import TYPE_CHECKING

from educe.errors import Error
from educe.files import read_text

if TYPE_CHECKING:
    from babel.messages.catalog import Catalog


def read_catalog(path: Path) -> Catalog:
    from babel.core import UnknownLocaleError
    from babel.messages.pofile import PoFileError, read_po

    try:
        return read_po(io.StringIO(read_text(path)), abort_invalid=True)
    except PoFileError as error:
        place, cause = f"{path}:{error.lineno + 1}", "this line is not in the form of a .po file"
    except (ValueError, LookupError, UnknownLocaleError) as error:
        place, cause = str(path), f"its header cannot be read: {error}"
    mend = 'each entry is a line `msgid "…"` and a line `msgstr "…"`, with \\" for a quote'
    raise Error(f"{place}: {cause}", help=mend, code="bad-translation")
