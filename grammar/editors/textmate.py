"""Writes the TextMate grammar: `python -m educe.grammar.editors.textmate FILE`."""

import json
import sys
from pathlib import Path

from educe.grammar.editors.words import CONSTANT, KEYWORD, TYPE

from educe.files import write_text
from educe.syntax.tokens import PATTERNS


def grammar() -> dict[str, object]:
    matches = {
        "variable.other.quoted": rf"(?<!\w)(?:{PATTERNS['quoted']})",
        "variable.parameter": rf"(?<!\w)(?:{PATTERNS['variable']})",
        "constant.numeric.date": PATTERNS["date"],
        "keyword.operator.range": PATTERNS["dots"],
        "constant.numeric": PATTERNS["number"],
        "keyword.control": f"(?i){KEYWORD}",
        "constant.language": f"(?i){CONSTANT}",
        "support.type": f"(?i){TYPE}",
        "meta.name": PATTERNS["word"],
        "keyword.operator": PATTERNS["operator"],
    }
    placeholder = {"name": "meta.template.expression.educe", "match": r'\{[^{}"“”]*\}'}
    placeholder_with_code = {**placeholder, "captures": {"0": {"patterns": [{"include": "#code"}]}}}
    escape = {"name": "constant.character.escape.educe", "match": r"\\."}
    return {
        "name": "educe",
        "scopeName": "source.educe",
        "patterns": [
            {"name": "comment.line.number-sign.educe", "match": PATTERNS["comment"]},
            {
                "name": "string.quoted.double.educe",
                "begin": '"',
                "end": '"',
                "patterns": [escape, placeholder_with_code],
            },
            {
                "name": "string.quoted.other.educe",
                "begin": "[“„]",
                "end": "[”“]",
                "patterns": [placeholder_with_code],
            },
            {"include": "#code"},
        ],
        "repository": {
            "code": {
                "patterns": [{"name": f"{scope}.educe", "match": match} for scope, match in matches.items()]
            }
        },
    }


if __name__ == "__main__":
    write_text(Path(sys.argv[1]), json.dumps(grammar(), indent=2))
