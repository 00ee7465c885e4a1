"""The REPL, driven by piped lines."""

import random
from pathlib import Path

import pytest

import educe

KB = """title "Lamps".
ask turns "Does it turn?" help "Listen.".
ask lights: one of bright, dim, off "How are the lights?".
ask age: number 0..15 unit "years" "How old?".
goal fault.
rule weak: if not turns and lights in [dim, off] then weak because "They share a supply".
rule flat: if weak and age > 3 then fault is battery cf 0.8.
rule fuel: if turns then fault is fuel.
"""
ORDERS = """relation order(id). relation sent(id).
rule ship priority 5: when order(?o) as ?f do remove ?f; add sent(?o); print "sent {?o}".
rule thank: when sent(?o) do print "thanks for {?o}".
"""


@pytest.fixture
def repl(cli, tmp_path, monkeypatch):
    """Gives all that was written, with the results and messages in order."""
    monkeypatch.chdir(tmp_path)

    def run(*lines, kb=KB, consult=True):
        Path("a.kb").write_text(kb)
        typed = "".join(f"{line}\n" for line in ([] if consult else ["load a.kb"]) + list(lines))
        done = cli("consult", *["a.kb"] * consult, input=typed)
        assert done.exit_code == 0
        return done.output

    return run


@pytest.mark.parametrize(
    ("typed", "understood"),
    [
        ("dim", "dim"),
        ("DI", "dim"),
        ("2", "dim"),
        ("dim.", "dim"),
        ("lights is dim", "dim"),
        ("dim 0.8", "dim (cf 0.8)"),
        ("dim cf 0.6", "dim (cf 0.6)"),
        ("probably dim", "dim (cf 0.6)"),
        ("dim 0.6, off 0.3", "dim (cf 0.6), off (cf 0.3)"),
        ("unknown", "unknown"),
    ],
)
def test_forms_of_an_answer(repl, typed, understood):
    assert f"lights: {understood}\n" in repl("n", typed, "answers")


@pytest.mark.parametrize(
    ("typed", "understood"), [("probably", "yes (cf 0.6)"), ("probably not", "no (cf 0.6)")]
)
def test_a_certainty_alone_answers_yes_or_no(repl, typed, understood):
    assert f"turns: {understood}\n" in repl(typed, "answers")


def test_several_values_or_none(repl):
    kb = 'ask s: any of cough, rash, fever "Which?". if s has no value then well.'
    assert "s: cough, fever" in repl("1, fev", "answers", kb=kb)
    assert "well: yes" in repl("none", kb=kb)


def test_a_bad_answer_is_explained_and_asked_again(repl):
    output = repl("n", "it is dark", "dim", "99", "", "5")
    assert output.count("How are the lights?") == 2
    assert output.count("How old? (0 to 15 years)") == 3
    assert "99 does not fit age" in output
    assert "fault: battery" in output


def test_a_valid_answer_wins_over_a_command_unless_there_is_a_colon(repl):
    kb = 'ask side: one of front, back "Side?". ask note: text "Note?". if side is back and note has a value then ok.'
    output = repl("back", ":back", "back", "why", "answers", kb=kb)
    assert output.count("Side?") == 2
    assert "taken as the answer" in output
    assert "side: back\nnote: why\n" in output


def test_why_goes_up_one_level_at_a_time(repl):
    first, second, third = repl("n", "why", "why", "why").split("> why\n")[1:]
    assert "rule weak" in first and "They share a supply" in first
    assert "rule flat" in second
    assert "is a goal" in third


def test_revising(repl):
    output = repl("n", "dim", "5", "change turns yes", "change turns", "n", "back", "back", "quit")
    assert [line.split(",")[0] for line in output.splitlines() if line.startswith("fault:")] == [
        "fault: battery",
        "fault: fuel",
        "fault: battery",
    ]
    assert output.count("How are the lights?") == 1
    assert "no answers yet" in repl("y", "restart", "answers")


def test_change_takes_names_with_spaces_and_arguments(repl):
    kb = """ask 'traffic light': one of red, green "?". ask wet(?x) "?". goal go.
    if 'traffic light' is green and not wet("main street") then go."""
    output = repl("red", "change traffic light to green", "y", 'change wet("main street") = no', kb=kb)
    assert output.rstrip().splitlines()[-2].startswith("go: yes")


def test_why_not_and_what_if_leave_the_question_waiting(repl):
    output = repl("n", "dim", "why not fuel", "what if age = 9", "2")
    assert "✗ turns: the answer was no" in output
    assert "fault: unknown → battery (cf 0.8)" in output
    assert "fault: none" in output


def test_when_the_lines_run_out_it_says_what_is_missing(repl):
    assert "missing: lights, age" in repl("n")


def test_statements_queries_and_retract(repl):
    output = repl(
        "parent(ann, bob). parent(bob, cy).",
        "rule up: if parent(?a, ?b)",
        "   and parent(?b, ?c)",
        "then grandparent(?a, ?c).",
        "? grandparent(?x, cy)",
        "step(1, start).",
        "facts step",
        "retract up",
        "? grandparent(?x, cy)",
        kb='title "Empty".',
        consult=False,
    )
    assert "?x = ann" in output
    assert "\nstep(1, start)\n" in output
    assert output.rsplit("retracted", 1)[1].count("error") == 1


def test_a_forgotten_full_stop_swallows_no_command(repl):
    output = repl("parent(ann, bob)", "? 1 + 1", consult=False)
    assert "full stop" in output
    assert output.endswith("\n2\n")


def test_agenda_step_and_run(repl):
    lines = ("order(1).", "order(2).", "agenda", "step", "order(3).", "run", "how sent(2)", "facts sent")
    output = repl(*lines, kb=ORDERS, consult=False)
    assert "1. ship: order(2)" in output and "later change" in output
    assert [output.count(f"\nsent {n}\n") for n in (1, 2, 3)] == [1, 1, 1]
    assert "5 rules fired" in output


def test_rules_show_facts_trace_check_and_test(repl):
    output = repl("trace", "n", "dim", "5", "rules weak", "show flat", "facts", "check", "test coverage")
    for words in (
        "gives weak",
        "a.kb:7 ",
        "# a.kb:7",
        "fault is battery cf 0.8",
        "no faults found",
        "0 of 3 rules",
    ):
        assert words in output


def test_reload_keeps_the_answers_and_a_failed_one_keeps_everything(cli, tmp_path, monkeypatch):
    from educe.frontends.repl.shell import Shell

    path = tmp_path / "a.kb"
    path.write_text(KB)
    shell = Shell(educe.load(path).session())
    shell.session.give("not turns; lights is dim; age = 5")
    path.write_text("if then")
    shell.handle("reload")
    assert shell.session.result()["fault"].value == "battery"
    path.write_text(KB.replace("dim", "faint").replace("age > 3", "age > 1"))
    shell.handle("reload")
    assert [given.name for given in shell.session.answers] == ["turns", "age"]
    assert shell.session.next_question().name == "lights"


def test_save_and_resume(repl, cli):
    repl("n", "dim", "save", "quit")
    output = cli("consult", input="resume a.session.json\n5\n").output
    assert "Does it turn?" not in output
    assert "fault: battery" in output
    assert "fault: battery" in repl("resume", "5")


def test_save_test_adds_to_the_file(repl, cli):
    repl("n", "dim", "5", "save test old and dim", kb=KB.replace("\n", "\r\n"))
    assert Path("a.kb").read_bytes().endswith(b"  expect fault is battery cf 0.8.\r\n")
    assert "ok   old and dim" in cli("test", "a.kb").stdout


def test_help_and_unknown_commands(repl):
    assert "Listen." in repl("help")
    assert "agenda" in repl("help all")
    assert "did you mean `answers`?" in repl("anwsers", consult=False)


def test_a_run_that_ends_in_an_error_exits_with_1(cli, tmp_path):
    (tmp_path / "a.kb").write_text("function f(). go. when go do call f().")
    done = cli("consult", tmp_path / "a.kb", input="facts\n")
    assert (done.exit_code, "was not supplied" in done.stderr) == (1, True)


@pytest.mark.parametrize("seed", range(4))
def test_no_line_gives_a_traceback(repl, seed):
    from educe.commands.table import COMMANDS

    rng = random.Random(seed)
    heads = [c.name for c in COMMANDS if c.name not in ("quit", "plot", "graph")] + [
        "?",
        ":",
        "",
        "y",
        "n",
        "2",
    ]
    tails = [
        "",
        "",
        "fault",
        "fault is fuel",
        "age = 3",
        "weak",
        "ship",
        "sent(?x)",
        "sent(_)",
        "order(1).",
        "(",
        '"',
    ]
    tails += [
        "'",
        "1",
        "?x",
        "not",
        ".",
        "\x00",
        "\x1b[2J",
        "age >",
        "turns; lights",
        "a.kb",
        "sent",
        "today = 1",
    ]
    lines = [f"{rng.choice(heads)} {rng.choice(tails)}" for _ in range(300)]
    assert "\x1b" not in repl(*lines, kb=KB + ORDERS * (seed % 2))


def test_typed_statements_are_saved_as_a_knowledge_base(repl):
    said = repl(
        "parent(tom, bob).", "kin(?a) if parent(?a, _).", "save kin.kb", "save kin.kb", kb="", consult=False
    )
    assert "kin.kb exists already" in said
    assert educe.load("kin.kb").session().facts("kin") == [("tom",)]


@pytest.mark.parametrize("line", ["parent(tom, ?x)?", "?- parent(tom, ?x)."])
def test_a_query_as_prolog_users_type_it(repl, line):
    assert "?x = bob" in repl(line, kb="parent(tom, bob).", consult=False)


def test_a_file_without_questions_is_offered_no_change(repl):
    said = repl(
        kb="at(a). n = count(?x for at(?x)). move go: when at(a) do add at(b). plan out: until at(b)."
    )
    assert "`plan` looks for moves" in said
    assert "change NAME" not in said


def test_a_typed_fact_does_not_rewrite_what_has_fired(repl):
    kb = """relation order(id). order(1). left = 5. ask rush "Rush?".
    when order(?o) as ?f do remove ?f; set left = left - 1; print "sent {?o}, {left} left".
    when rush do print "hurry"."""
    output = repl("yes", "order(2).", "run", kb=kb)
    assert [line for line in output.splitlines() if line.startswith("sent")] == [
        "sent 1, 4 left",
        "sent 2, 3 left",
    ]
