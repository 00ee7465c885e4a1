"""From text to syntax, and from syntax to a checked program."""
