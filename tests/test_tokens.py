import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from knarr.tokens import clip, count_tokens, count_word_pieces

seeded = settings(derandomize=True, deadline=None, max_examples=100)

CHAT = (
    "I went back over the invoices this morning and found that two customers were charged twice. "
    "It only happens when the first request times out, so I think we should look at the retry logic before lunch. "
    "Could you check whether the key is created inside the loop?"
)


def test_nothing_costs_nothing():
    assert count_tokens("") == 0


def test_plain_english_costs_a_little_over_a_token_a_word():
    words = len(CHAT.split())
    assert words <= count_tokens(CHAT) <= 1.3 * words


def test_chinese_costs_about_two_tokens_and_one_word_piece_a_character():
    assert count_tokens("明天上午检查船帆和缆绳") == pytest.approx(22, abs=2)
    assert count_word_pieces("明天上午检查船帆和缆绳") == 11


@pytest.mark.parametrize("text", ["9f86d081884c7d659a2feaa0c55ad015", "q0ZxK3bVt+Jw8mYh2LrD/pXe", "3.14159, 2.71828"])
def test_dense_text_costs_more_than_prose(text):
    assert count_tokens(text) >= 0.45 * len(text)


def test_indentation_is_cheap():
    assert count_tokens(" " * 12 + "return total") <= count_tokens("return total") + 2


def test_a_lone_surrogate_is_counted():
    assert count_tokens("\udcff") > 0


@seeded
@given(st.text(), st.text())
def test_counts_add_up_over_lines(first, second):
    assert count_tokens(f"{first}\n{second}") == pytest.approx(count_tokens(first) + count_tokens(second), abs=2)


def test_clip_leaves_a_text_that_fits():
    assert clip(CHAT, count_tokens(CHAT)) == CHAT


def test_clip_prefers_the_end_of_a_sentence():
    assert clip(CHAT, 25).endswith("charged twice.…")


def test_clip_prefers_the_end_of_a_line():
    assert clip("one two three four\n" * 20, 30).endswith("four…")


@seeded
@given(st.text() | st.text("ab \n.帆", max_size=300), st.integers(0, 60))
def test_clip_gives_a_beginning_that_fits(text, budget):
    clipped = clip(text, budget)
    assert count_tokens(clipped) <= budget
    assert text.startswith(clipped.removesuffix("…"))
