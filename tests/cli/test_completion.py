"""Tab, pressed in real shells."""

import os
import shutil
import subprocess

import pytest

pexpect = pytest.importorskip("pexpect")

LINES = {
    "educe exam\t": "educe examples ",
    "educe consult pneu\t": "educe consult pneumonia ",
    "educe pneu\t": "educe pneumonia ",
    "educe check car my\t": "educe check car my\\ rules.kb ",
    "educe run adv\tpl\t": "educe run advisors/plants.kb ",
    "educe run car --cas\tad\t": "educe run car --case advisors/",
    "educe graph car --kind sem\t": "educe graph car --kind semantic ",
    "educe batch car ro\t": "educe batch car rows.csv ",
    "educe examples infec\t": "educe examples infection ",
}


# In each, Ctrl-T shows the line as it stands.
SHELLS = {
    "bash": (
        "bash --norc --noprofile",
        """eval "$(educe completion bash)"; bind -x '"\\C-t": echo "<<$READLINE_LINE>>"'""",
    ),
    "zsh": (
        "zsh -f",
        """autoload -Uz compinit; compinit -uD; eval "$(educe completion zsh)"; """
        """show() { print -r "<<$BUFFER>>" }; zle -N show; bindkey -e; bindkey '^T' show""",
    ),
}


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "advisors").mkdir()
    for name in ("advisors/plants.kb", "my rules.kb", "rows.csv"):
        (tmp_path / name).touch()
    return tmp_path


@pytest.mark.parametrize("name", SHELLS)
def test_commands_files_and_bundled_names_complete(name, folder):
    if not shutil.which(name):
        pytest.skip(f"{name} is not installed")
    start, setup = SHELLS[name]
    environment = os.environ | {"TERM": "dumb", "HISTFILE": "", "INPUTRC": os.devnull}
    with pexpect.spawn(start, cwd=folder, env=environment, encoding="utf-8", timeout=60) as shell:
        shell.sendline(f"{setup}; echo $((6*7))")
        shell.expect("42")
        completed = {}
        for typed in LINES:
            shell.send(f"{typed}\x14\x15")  # Ctrl-U clears the line
            shell.expect("<<(educe.*?)>>")
            completed[typed] = shell.match[1]
    assert completed == LINES


@pytest.mark.skipif(not shutil.which("fish"), reason="fish is not installed")
def test_fish_completes(folder):
    offers = {"educe exam": "examples", "educe run pneu": "pneumonia", "educe check car my": "my rules.kb"}
    script = "educe completion fish | source" + "".join(f"; complete -C '{line}'" for line in offers)
    environment = os.environ | {"XDG_DATA_HOME": str(folder), "XDG_CONFIG_HOME": str(folder)}
    done = subprocess.run(
        ["fish", "-Nc", script], cwd=folder, env=environment, capture_output=True, text=True
    )
    assert [line.split("\t")[0] for line in done.stdout.splitlines()] == list(offers.values())
