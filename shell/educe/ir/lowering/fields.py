"""Matches the arguments of `order(1, state: open)` with the fields of the relation."""

from __future__ import annotations

from educe.errors import Error
from educe.ir.attributes import Attribute
from educe.syntax import nodes as s
from educe.types.words import fold


def place_fields(attribute: Attribute, written: tuple[s.Expression, ...]) -> dict[int, s.Expression]:
    """The written arguments, by the position of their fields."""
    keys = [fold(name) for name in attribute.fields] if attribute.field_domains else []
    placed: dict[int, s.Expression] = {}
    for position, argument in enumerate(written):
        if type(argument) is s.Named:
            if argument.name.key not in keys:
                mend = f"its fields are {', '.join(attribute.fields)}"
                raise Error(
                    f"`{attribute.name}` has no field `{argument.name.text}`",
                    argument.name.span,
                    mend
                    if keys
                    else f"name its fields: `relation {attribute.name}({argument.name.text}, …).`",
                    code="bad-field",
                )
            position = keys.index(argument.name.key)
        elif position >= len(keys) or any(type(earlier) is s.Named for earlier in written[:position]):
            raise Error(
                "this argument needs the name of its field",
                argument.span,
                "write `field: value`",
                code="bad-field",
            )
        if position in placed:
            raise Error(
                f"the field `{attribute.fields[position]}` is given twice",
                argument.span,
                "remove one",
                code="bad-field",
            )
        placed[position] = argument.value if type(argument) is s.Named else argument
    return placed
