"""Value types, values that do not fit them, and computations that fail."""

from educe.messages import Wording

ANY = Wording("type.any", "any value")
YESNO = Wording("type.yesno", "yes or no")
NUMBER = Wording("type.number", "a number")
INTEGER = Wording("type.integer", "a whole number")
TEXT = Wording("type.text", "text")
DATE = Wording("type.date", "a date")
TIME = Wording("type.time", "a time")
LIST = Wording("type.list", "a list")
STRUCTURE = Wording("type.structure", "a structure")
ONE_OF = Wording("type.one-of", "one of {choices}")
SUCH_AS = Wording("type.such-as", "{type} such as {example}")
BETWEEN = Wording("type.between", "{type} from {low} to {high}")
FROM = Wording("type.from", "{type} from {low}")
UP_TO = Wording("type.up-to", "{type} up to {high}")
IN_UNIT = Wording("type.in-unit", "{type} ({unit})")

DOES_NOT_FIT = Wording("value.does-not-fit", "{value} does not fit {name}, which takes {domain}")
SERIAL_NUMBER = Wording(
    "value.serial-number", "if it is a spreadsheet's serial number, format the column as a date"
)
AMBIGUOUS_COMMA = Wording(
    "value.ambiguous-comma", "{text} for {name} is ambiguous: the comma may mark thousands or decimals"
)
AMBIGUOUS_ORDER = Wording(
    "value.ambiguous-order", "{text} for {name} is ambiguous: the day or the month may come first"
)
AMBIGUOUS_YEAR = Wording(
    "value.ambiguous-year", "{text} for {name} is ambiguous: the year has only two digits"
)
WRITE_EITHER = Wording("value.write-either", "write {one} or {other}")
WRITE_FULL_YEAR = Wording("value.write-full-year", "write the year in full, as in 2027-01-31")
INFINITE = Wording("value.infinite", "infinity is not a number that rules can use")
FOREIGN = Wording("value.foreign", "a Python {kind} is not a value that rules can use")
PASS_A_VALUE = Wording(
    "value.pass-a-value", "pass text, a number, a bool, a date, None, or a list of these at most {depth} deep"
)
PASS_A_COUNT = Wording("value.pass-a-count", "pass the duration as a number, such as its days or its seconds")
TOO_MANY_DIGITS = Wording("value.too-many-digits", "a number has more than {most:,} digits")
TOO_MANY_PARTS = Wording(
    "value.too-many-parts", "a value is nested over {depth} deep or has over {size:,} parts"
)

NOT_OF_TYPE = Wording("failure.type", "{value} is not {type}")
INCOMPARABLE = Wording("failure.incomparable", "cannot compare {left} with {right}")
DIFFERENT_TYPES = Wording("failure.different-types", "the values are of different types")
DIVISION_BY_ZERO = Wording("failure.division-by-zero", "division by zero")
TOO_LARGE = Wording("failure.too-large", "the result is too large")
NOT_REAL = Wording("failure.not-real", "the result is not a real number")
BAD_PLACES = Wording("failure.places", "cannot round to {places} places")
NO_MATCH = Wording("failure.no-match", "nothing matches")
MISSING = Wording("failure.missing", "a value is missing")
HAS_NO_VALUE = Wording("failure.no-value", "{name} has no value")
GAVE_NO_VALUE = Wording("failure.gave-no-value", "{function} gave no value")
UNKNOWN_CONDITION = Wording("failure.unknown-condition", "its condition is unknown")
NO_EVIDENCE = Wording("failure.no-evidence", "there is no evidence yet")
UNDECIDED_MATCH = Wording("failure.undecided-match", "a match is undecided")
UNCERTAIN_TEST = Wording("failure.uncertain-test", "a test is uncertain")
