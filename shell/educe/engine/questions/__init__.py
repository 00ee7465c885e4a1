"""Which inputs could still change a goal."""
