"""Documents: Markdown templates whose conditions and values are those of the knowledge base.

`template` parses one, `lowering` turns it into terms that the engine works out, `filling` puts their values into
the text, and `output` gives the finished document as Markdown or HTML.
"""
