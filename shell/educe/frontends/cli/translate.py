"""`educe translate`: the file in which a translator works."""

from __future__ import annotations

import click

from educe.errors import Error
from educe.frontends import terminal
from educe.frontends.cli import options
from educe.phrases import counted


@click.command()
@click.argument("kb")
@click.option(
    "--to", "languages", metavar="LANGUAGE", multiple=True, required=True, help="A code such as vi or pt-BR."
)
@options.as_json
def translate(kb: str, languages: tuple[str, ...], as_json: bool) -> None:
    """Write the texts of a KB into a .po file beside it, or bring that file up to date."""
    from educe.session.locating import bundled
    from educe.translation import write_translation

    rulebase = options.open_rulebase(kb)
    with options.usage():
        if kb in bundled() and rulebase.path == bundled()[kb]:
            mend = f"copy it first, with `educe examples {kb}`"
            raise Error(f"{kb} is bundled, so nothing is written beside it", help=mend, code="bad-argument")
        written = [write_translation(rulebase, language) for language in languages]
    if as_json:
        return terminal.say_json({"files": [each._asdict() | {"path": str(each.path)} for each in written]})
    for path, texts, done, fuzzy in written:
        doubtful = f", and {fuzzy:,} marked fuzzy, to be looked at" * bool(fuzzy)
        terminal.say(f"{path}: {done:,} of {counted(texts, 'text')} translated{doubtful}")
    return None
