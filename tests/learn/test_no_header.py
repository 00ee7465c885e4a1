"""A table without a header is told so, and one with an odd header is still read."""

import pytest


@pytest.mark.parametrize(
    ("rows", "arguments", "refused"),
    [
        ("sunny,hot,no sunny,mild,no rain,hot,yes", [], True),
        ("5.1,3.5,a 4.9,3,a 7,3.2,b", [], True),
        ("0,0,0 0,1,0 1,0,0 1,1,1", [], True),
        ("D1,sunny,hot,no D2,sunny,mild,no D3,rain,hot,yes", ["--target", "play"], True),
        ("0,1,2 0,0,0 0,1,0 1,0,0 1,1,1", [], False),
        ("2019,2020,rich 1,2,no 5,6,yes", [], False),
        ("x,y,z 0,0,0 0,1,0 1,1,1", [], False),
    ],
)
def test_the_first_row(cli, tmp_path, rows, arguments, refused):
    (tmp_path / "t.csv").write_text("\n".join(rows.split()))
    done = cli("learn", "tree", tmp_path / "t.csv", *arguments)
    assert ("has no header" in done.stderr, bool(done.exit_code)) == (refused, refused)
