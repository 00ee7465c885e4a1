"""educe's own words in the languages that it ships."""

from string import Formatter

import pytest

from educe.messages import public, speaking
from educe.translation import language_name, own_words
from educe.translation.languages import LOCALES
from educe.translation.own_catalogues import FOR_VISITORS, wordings
from educe.translation.po_files import read_catalog

LANGUAGES = ["de", "es", "fr", "vi", "zh"]


def fields(texts):
    listed = [texts] if isinstance(texts, str) else texts
    return [{field for _, field, _, _ in Formatter().parse(text) if field} for text in listed]


@pytest.mark.parametrize("language", LANGUAGES)
def test_a_translation_has_the_fields_of_its_english_and_says_that_a_machine_made_it(language):
    catalog = read_catalog(LOCALES / f"{language}.po")
    assert "MACHINE TRANSLATION" in catalog.header_comment
    for entry in catalog:
        if entry.id and any(entry.string):
            assert all(own == fields(entry.id)[-1] for own in fields(entry.string)), entry.context


@pytest.mark.parametrize("language", LANGUAGES)
def test_all_that_a_visitor_reads_is_translated(language):
    """After a change to the English, run `make translations` and fill in what it leaves open."""
    done = {
        (entry.context, entry.id if isinstance(entry.id, str) else entry.id[0])
        for entry in read_catalog(LOCALES / f"{language}.po")
        if any(entry.string) and not entry.fuzzy
    }
    wanted = {(code, entry.english) for code, entry in wordings().items() if code.startswith(FOR_VISITORS)}
    assert wanted and wanted - done == set()


def test_plurals_follow_the_language_and_any_other_language_gets_english():
    said = {}
    for language in ("de-CH", "es", "fr", "zh-Hans", "fi"):
        with speaking(own_words(language)):
            said[language] = [str(public.MORE(count=count)) for count in (0, 1, 2)]
    assert said["de-CH"] == ["0 weitere Gründe", "1 weiterer Grund", "2 weitere Gründe"]
    assert said["es"] == ["0 razones más", "1 razón más", "2 razones más"]
    assert said["fr"] == ["0 autre raison", "1 autre raison", "2 autres raisons"]
    assert said["zh-Hans"] == ["另有0条理由", "另有1条理由", "另有2条理由"]
    assert said["fi"] == ["0 more reasons", "1 more reason", "2 more reasons"]
    assert language_name("vi") == "Tiếng Việt"
