"""For settings that choose among fixed words, which like all words of the language ignore letter case."""

from pydantic import BeforeValidator

ANY_CASE = BeforeValidator(lambda word: word.lower() if isinstance(word, str) else word)
"""Use it as in `Annotated[Literal["hebb", "projection"], ANY_CASE]`."""
