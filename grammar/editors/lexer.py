"""A Pygments lexer, by which Sphinx, MkDocs and `pygmentize` highlight knowledge bases."""

import re

from educe.grammar.editors.words import CONSTANT, KEYWORD, TYPE
from pygments.lexer import RegexLexer
from pygments.token import Comment, Keyword, Literal, Name, Number, Operator, Punctuation, String, Whitespace

from educe.syntax.tokens import PATTERNS


class EduceLexer(RegexLexer):
    name = "educe"
    aliases = ["educe", "kb"]
    filenames = ["*.kb"]
    flags = re.IGNORECASE | re.DOTALL

    tokens = {
        "root": [
            (r"[\s\u200b]+", Whitespace),
            (PATTERNS["comment"], Comment.Single),
            (PATTERNS["string"], String),
            (rf"(?<!\w)(?:{PATTERNS['quoted']})", Name),
            (PATTERNS["variable"], Name.Variable),
            (PATTERNS["date"], Literal.Date),
            (PATTERNS["dots"], Operator),
            (PATTERNS["number"], Number),
            (KEYWORD, Keyword),
            (CONSTANT, Keyword.Constant),
            (TYPE, Keyword.Type),
            (PATTERNS["word"], Name),
            (PATTERNS["operator"], Operator),
            (PATTERNS["mark"], Punctuation),
        ]
    }
