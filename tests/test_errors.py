"""An error never looks like an empty answer."""

import pytest
from helpers import RESOURCES

import knarr

MISSING = f"{RESOURCES}/nowhere"
MISTAKES = [
    (knarr.Invalid, "[oar", "grep", "[oar", None),
    (knarr.NotFound, MISSING, "grep", "oar", MISSING),
    (knarr.NotFound, MISSING, "find", "oar", MISSING),
    (knarr.NotFound, MISSING, "read", MISSING, None),
]


@pytest.mark.parametrize(("error", "cause", "verb", "argument", "under"), MISTAKES)
def test_python_and_the_command_give_the_same_typed_error(words_db, cli, error, cause, verb, argument, under):
    with pytest.raises(error) as raised:
        getattr(words_db, verb)(argument, **({"under": under} if under else {}))
    assert cause in str(raised.value)
    line = cli.refuses(verb, argument, *(["--under", under] if under else []))
    assert error.__name__ in line and str(raised.value) in line


def test_only_an_absent_word_gives_no_matches(words_db, cli):
    words_db.write(f"{RESOURCES}/oars.md", "Ash oars.")
    assert words_db.grep("walrus") == []
    assert "No matches" in cli("grep", "walrus")


@pytest.mark.parametrize("query", ['"oar', "oar AND (", "-oar", "name:oar^2", "oar*", "oar\0"])
def test_a_query_is_plain_text_and_never_syntax(words_db, query):
    uri = words_db.write(f"{RESOURCES}/a.md", "One oar.").uri
    assert words_db.find(query)[0].uri == uri
