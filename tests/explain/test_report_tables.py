"""The report shows decision tables with their deciding rows, and lists by their members' names."""

import re
from html import unescape

import educe

FARES = """
ask age: number "Age?". ask student "Student?". goal fare.
table fares first:
  | age  | student | then fare |
  | < 5  |         | "<b>"     |
  |      | yes     | half      |
  |      |         | full      |
table unused:
  | age | then other |
  | 1   | 1          |
"""


def report(kb, case, tmp_path):
    educe.parse(kb).run(case).report(tmp_path / "report.html")
    return (tmp_path / "report.html").read_text("utf-8")


def marks(page):
    return re.findall(r'<tr class="(?:applies|undecided)"><th scope="row">(.*?)</th>', page)


def test_only_the_first_row_that_does_not_fail_is_marked(tmp_path):
    assert marks(report(FARES, {"age": 30, "student": True}, tmp_path)) == ["2 ✓ applies"]
    page = report(FARES, {"age": 30}, tmp_path)
    assert marks(page) == ["2 ? undecided"]
    assert "<td>&quot;&lt;b&gt;&quot;</td>" in page and "<b>" not in page and "unused" not in page


def test_of_a_long_table_the_neighbours_of_the_deciding_row_are_shown(tmp_path):
    rows = "".join(f"| < {i} | {i} |\n" for i in range(1, 1001))
    page = report(f'ask n: number "n?".\ntable t first:\n| n | then band |\n{rows}', {"n": 499.5}, tmp_path)
    assert marks(page) == ["500 ✓ applies"]
    assert page.count('<tr class="plain">') == 4 and "… 497 rows" in page and "… 498 rows" in page


def test_members_go_by_their_names(tmp_path):
    family = """
    ask each adult "Adults?": name: text "The adult's name?".
    ask each child "Children?" called "{name(?child)}": name: text "The child's name?"; age: number "Age?".
    for child is ?c: table rates first:
      | age(?c) | then rate(?c) |
      | < 5     | 120           |
      |         | 80            |
    """
    children = [{"name": "Sam", "age": 2}, {"name": "Al", "age": 9}, {"name": "Jo", "age": 1}]
    page = report(family, {"child": children}, tmp_path)
    assert marks(page) == ["1 ✓ applies for Sam, Jo", "2 ✓ applies for Al"]
    answers = dict(re.findall(r'<tr><th scope="row">(.*?)</th><td>(.*?)</td>', unescape(page)))
    assert answers["Children?"] == "Sam, Al, Jo" and answers["Al: Age?"] == "9"
    assert answers["Sam: The child's name?"] == "Sam"
