"""The values of the language, and one class for each of their types."""

from educe.types.base import ValueType
from educe.types.money import MONEY
from educe.types.numbers import INTEGER, NUMBER
from educe.types.temporal import DATE, TIME
from educe.types.text import TEXT, WORD, YESNO
from educe.types.values import ANY, LIST, TYPES, type_of

__all__ = [
    "ANY",
    "DATE",
    "INTEGER",
    "LIST",
    "MONEY",
    "NUMBER",
    "TEXT",
    "TIME",
    "TYPES",
    "WORD",
    "YESNO",
    "ValueType",
    "type_of",
]
