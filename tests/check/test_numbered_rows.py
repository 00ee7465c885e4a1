def test_rows_that_each_conclude_an_instance_of_their_own_leave_no_gap(cli, tmp_path):
    (path := tmp_path / "perks.kb").write_text(
        """ask age: number "Age?".
        table perks:
          | ?place | age   | then perk(?place) |
          | 1      | >= 18 | vote              |
          | 2      | >= 65 | pension           |
        """
    )
    assert "no faults found" in cli("check", path).output
