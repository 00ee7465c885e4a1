"""Messages: plural forms, lists, JSON and translation."""

import gettext
import json
import pickle
from decimal import Decimal

from educe.messages import AND, COMMAS, Wording, speaking

RULES = Wording("rules", "{count} rule", "{count:,} rules")
NEEDS = Wording("needs", "{name} needs {what}")


class French(gettext.NullTranslations):
    """French has the singular for 0 too."""

    def pgettext(self, context, message):
        return {"needs": "il faut {what} pour {name}", "list.and": " et "}.get(context, message)

    def npgettext(self, context, singular, plural, count):
        return "{count} règles" if count > 1 else "{count} règle"


def test_the_count_chooses_the_form():
    assert [str(RULES(count=n)) for n in (0, 1, 1200)] == ["0 rules", "1 rule", "1,200 rules"]


def test_a_translation_reaches_into_arguments_and_lists():
    message = NEEDS(name="fault", what=AND([RULES(count=0), "fuel", RULES(count=2)]))
    assert message.render(French()) == "il faut 0 règle et fuel et 2 règles pour fault"
    assert message.render(gettext.NullTranslations()) == "fault needs 0 rules and fuel and 2 rules"
    assert str(message) == "fault needs 0 rules and fuel and 2 rules"


def test_a_language_is_spoken_only_within_its_block():
    with speaking(French()):
        assert f"{RULES(count=2)}" == "2 règles"
    assert str(RULES(count=2)) == "2 rules"


def test_braces_in_an_argument_stay_text():
    message = NEEDS(name="{what}", what=COMMAS(["{0.__class__}"]))
    assert str(message) == "{what} needs {0.__class__}"
    assert message.render(French()) == "il faut {0.__class__} pour {what}"


def test_a_message_as_json():
    message = NEEDS(name=Decimal("1.10"), what=COMMAS([RULES(count=2), "fuel"]))
    items = [{"code": "rules", "arguments": {"count": 2}}, "fuel"]
    assert json.loads(json.dumps(message.to_dict())) == {
        "code": "needs",
        "arguments": {"name": "1.10", "what": {"code": "list.commas", "arguments": {"items": items}}},
    }


def test_equal_messages_are_one_in_a_set_and_survive_pickling():
    message = NEEDS(name="a", what=COMMAS(["b"]))
    assert len({message, pickle.loads(pickle.dumps(message)), NEEDS(what=COMMAS(["b"]), name="a")}) == 1
