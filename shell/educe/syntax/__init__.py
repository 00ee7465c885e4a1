"""From text to syntax: the parser, its nodes with their spans, and the wording of syntax errors."""
