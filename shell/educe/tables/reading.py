"""What every format shares: the options that settle how a table is read, and its raw rows."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from importlib import import_module
from typing import Any, NamedTuple, TypeAlias

from educe.errors import Error, LimitError
from educe.phrases import suggest

Record: TypeAlias = tuple[int, list[Any]]
"""The number of a row in its file, and a raw cell for each column of the header."""

CHOICES = {"decimal": ("point", "comma"), "dates": ("dmy", "mdy"), "quotes": ("double", "none")}


class Broken(list[Any]):
    """The cells of a row that cannot be trusted, with the reason. Only that row is lost."""

    fault: str
    mend: str | None

    @classmethod
    def of(cls, cells: Iterable[Any], width: int, fault: str, mend: str | None = None) -> Broken:
        broken = cls([*cells, *[None] * width][:width])
        broken.fault, broken.mend = fault, mend
        return broken


class Reading(NamedTuple):
    """Each option is needed only where the table itself leaves a doubt."""

    encoding: str | None = None
    delimiter: str | None = None
    decimal: str | None = None
    dates: str | None = None
    header: int | str | None = None
    """The line or row of the header, from 1."""
    sheet: str | None = None
    table: str | None = None
    query: str | None = None
    quotes: str | None = None
    """`none` where a quote is a character like any other."""
    spelling: str = "--{} {}"
    """How the user writes an option, for messages."""
    most: int | None = None
    """The limit on the rows of a query."""
    other_sheets: tuple[str, ...] = ()
    """The sheets that hold something else than this table."""

    @classmethod
    def of(cls, options: Mapping[str, Any], spelling: str = '{} "{}"') -> Reading:
        """Checked options. The default spelling is that of `from "file" sheet "…"`."""
        known = cls._fields[: cls._fields.index("spelling")]
        for name, value in options.items():
            if name not in known:
                mend = suggest(name, known) or f"the options are {', '.join(known)}"
                raise Error(f"a table has no option `{name}`", help=mend, code="bad-table-option")
            if value is not None and name in CHOICES and value not in CHOICES[name]:
                raise Error(f"`{name}` is {' or '.join(CHOICES[name])}, not {value}", code="bad-table-option")
        header = str(options.get("header") or 1)
        if not (header.isdecimal() and len(header) < 7 and int(header)):
            raise Error(f"`header` is the number of a line, from 1, not {header}", code="bad-table-option")
        return cls(**options, spelling=spelling)

    def option(self, name: str, *values: str) -> str:
        return " or ".join(f"`{self.spelling.format(name, value)}`" for value in values)


def require(module: str, extra: str, job: str) -> Any:
    try:
        return import_module(module)
    except ImportError:
        raise Error(
            f"{job} needs the `{extra}` extra",
            help=f'in a clone of educe, run: pip install ".[{extra}]"',
            code="missing-extra",
        ) from None


def empty_table(name: str) -> Error:
    return Error(f"{name} is empty", help="a table starts with a header row", code="empty-table")


def too_many(name: str, most: int) -> LimitError:
    return LimitError(
        f"{name} has more than {most:,} rows",
        help="raise the limit, as with `--limit facts=10_000_000`",
        code="table-too-large",
    )


@contextmanager
def unreadable(name: str, kind: str) -> Iterator[None]:
    """A damaged file can make its library raise anything, a panic of Rust code included."""
    try:
        yield
    except (Error, KeyboardInterrupt, SystemExit, GeneratorExit):
        raise
    except BaseException as error:
        cause = " ".join(str(error).split())[:200]
        raise Error(
            f"cannot read {name} as {kind}: {cause}", help="save or export it again", code="unreadable-table"
        ) from None
