"""The commands of a consultation, for any front end: `dispatch.respond(dialogue, line)` gives typed replies.

Nothing here reads a keyboard or prints.
"""
