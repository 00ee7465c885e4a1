"""How the rows of decision tables are cited."""

from educe.messages.message import Wording

ROW = Wording("table.row", "row {number} of {table}")
ROW_IN_SHEET = Wording("table.row-in-sheet", "row {number} of {table} in the sheet {sheet}")
