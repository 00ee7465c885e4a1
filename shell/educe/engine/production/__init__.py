"""Action rules: lazy matching, the agenda, and changes to stated facts."""
