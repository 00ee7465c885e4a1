"""Other languages, through gettext files: educe's own words, and those of a knowledge base."""

from educe.translation.languages import best_language, language_name, languages, own_words
from educe.translation.rulebases import Progress, translated, write_translation

__all__ = [
    "Progress",
    "best_language",
    "language_name",
    "languages",
    "own_words",
    "translated",
    "write_translation",
]
