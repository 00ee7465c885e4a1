"""The language server.

`server` speaks the protocol, and `positions` turns its positions into offsets. `workspace` loads the files as the
editor has them, and `symbols` finds what each word in them stands for. Each other module is one feature.
"""
