"""Runs a session again under other answers: `what if`, and the changes that `why not` proposes."""
