import base64
import random
import subprocess
import sys

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from knarr.parse import Passage, cut_text, parse
from knarr.tokens import count_word_pieces

seeded = settings(derandomize=True, deadline=None, max_examples=150)


def paragraphs(count):
    rng = random.Random(count)
    words = ["sail", "rope", "harbour", "wind", "the", "crew", "mends", "a", "cargo", "north", "tide", "before"]
    return [" ".join(rng.choices(words, k=rng.randint(10, 90))) + "." for _ in range(count)]


def outline(name, text):
    return [(h.title, h.depth, h.first_line, h.last_line) for h in parse(name, text).outline]


def assert_sound(text, passages):
    """Passages are small, lie exactly on their lines, and together hold every word once, in order."""
    lines = text.replace("\r\n", "\n").replace("\r", " ").split("\n")
    for passage in passages:
        assert passage.text.strip()
        assert passage.text.count("\n") == passage.last_line - passage.first_line
        assert passage.text in "\n".join(lines[passage.first_line - 1 : passage.last_line])
        assert count_word_pieces(passage.heading) + count_word_pieces(passage.text) <= 250
    assert "".join("".join(passage.text.split()) for passage in passages) == "".join(text.split())


@pytest.mark.parametrize(
    ("encoding", "text"),
    [
        ("utf-8-sig", "航海日志"),
        ("utf-16", "航海日志\n"),
        ("utf-32", "log"),
        ("utf-16-le", "no mark here\n"),
        ("utf-16-be", "no mark here\n"),
        ("gb18030", "明天上午检查船帆和缆绳"),
        ("gb18030", "你好，世界"),
        ("gb18030", "# 笔记\n用 Python 写 test"),
        ("cp932", "来週は港で帆を修理します"),
        ("cp932", "無効なオプションの組み合わせです"),
        ("cp1252", "Café au lait"),
        ("cp1252", "Grüße aus München"),
        ("cp1252", "São João não"),
        ("cp1252", "It’s “fine” – we paid €5 for it."),
        ("cp1251", "Привет, как дела? Завтра встреча."),
    ],
)
def test_short_notes_decode(encoding, text):
    assert parse("note.txt", text.encode(encoding)).text == text


def test_utf8_that_was_cut_off_keeps_the_rest():
    assert parse("note.txt", "明天上午检查船帆".encode()[:-1]).text == "明天上午检查船\ufffd"


@pytest.mark.parametrize(
    "content",
    [b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR", b"\0" * 64, b"%PDF-1.4\n1 0 obj", random.Random(1).randbytes(4000)],
    ids=["png", "zeros", "pdf", "noise"],
)
def test_binary_content_has_no_text(content):
    document = parse("file.txt", content)
    assert (document.form, document.text, document.passages) == ("binary", "", ())


def test_a_stray_null_does_not_make_a_note_binary():
    assert parse("a.txt", b"The crew mends\0the sail.").text == "The crew mends the sail."


def test_bytes_get_plain_line_ends_and_strings_keep_theirs():
    assert parse("a.txt", b"one\r\ntwo\rthree").text == "one\ntwo\nthree"
    document = parse("a.txt", "one\r\ntwo\u2028still two\r\n")
    assert document.text == "one\r\ntwo\u2028still two\r\n"
    assert document.passages == (Passage("one\ntwo\u2028still two", 1, 2),)


def test_markdown_headings_nest_and_ignore_fences_and_front_matter():
    text = "---\n# remark\nkey: value\n---\n# Top\n\n````sh\n# no\n```\n# no\n````\n\nUnder\n-----\ntext\n\n# C# #\n"
    assert outline("a.md", text) == [("Top", 1, 5, 15), ("Under", 2, 13, 15), ("C#", 1, 17, 17)]


def test_restructured_levels_follow_their_first_use():
    text = "=====\nTitle\n=====\n\nPart\n~~~~\n\nDetail\n======\n\nNext\n~~~~\n"
    assert outline("a.rst", text) == [("Title", 1, 1, 12), ("Part", 2, 5, 9), ("Detail", 3, 8, 9), ("Next", 2, 11, 12)]


def test_passages_carry_their_headings():
    body = "The crew mends the sail. " * 20
    passages = parse("a.md", f"# Retries\n\n{body}\n\n## Backoff\n\n{body}").passages
    assert [(p.heading, p.first_line, p.last_line) for p in passages] == [
        ("Retries", 1, 3),
        ("Retries > Backoff", 5, 7),
    ]


@pytest.mark.parametrize("value", ["Use when: it fails", '"Use when: it fails"', ">-\n  Use when:\n  it fails"])
def test_the_description_is_the_lead(value):
    document = parse("SKILL.md", f"---\nname: check\ndescription: {value}\nother: [\n---\n# Check\n\nSteps.")
    assert document.lead == "Use when: it fails"


SOURCES = {
    "py": 'import os\nclass Ship:\n    @cached\n    def sail(self):\n        """Go to sea."""\n',
    "js": "import os from 'os';\nexport class Ship {\n  /** Go to sea. */\n  sail() {}\n}\n",
    "ts": "import {a} from 'os';\nexport interface Ship {\n  // Go to sea.\n  sail(): void;\n}\n",
    "tsx": "import 'os';\nconst Ship = () => <p/>;\n// Go to sea.\nexport const sail = async () => {};\n",
    "go": 'package a\nimport "os"\ntype Ship struct{}\n// Go to sea.\nfunc (s *Ship) sail() {}\n',
    "rs": "use os::{a};\nimpl<T> Float for Ship<T> {\n    /// Go to sea.\n    #[inline]\n    fn sail(&self) {}\n}\n",
    "java": "import os;\nclass Ship {\n  /**\n   * Go to sea.\n   */\n  @Override\n  void sail() {}\n}\n",
    "c": "#include <os>\ntypedef struct { int a; } Ship;\n/* Go to sea. */\nchar *sail(void) { return 0; }\n",
    "hpp": "#ifndef A\n#include <os>\nnamespace n {\nclass Ship {\n  // Go to sea.\n  int &sail();\n};\n}\n#endif\n",
    "cs": "using os;\nnamespace N {\nclass Ship {\n  /// <summary>Go to sea.</summary>\n  void sail() {}\n}\n}\n",
    "rb": "require 'os'\nclass Ship\n  # Go to sea.\n  def sail\n    1\n  end\nend\n",
    "php": "<?php\nuse os;\nclass Ship {\n  /** Go to sea. */\n  public function sail() {}\n}\n",
}


@pytest.mark.parametrize("suffix", SOURCES)
def test_definitions_are_found(suffix):
    document = parse(f"ship.{suffix}", SOURCES[suffix])
    assert [(h.title, h.lead) for h in document.outline] == [("Ship", ""), ("sail", "Go to sea.")]
    assert [name for passage in document.passages for name in passage.defines] == ["Ship", "sail"]
    assert document.imports == ("os",)
    assert_sound(document.text, document.passages)


def test_long_methods_get_a_passage_each():
    body = "        total = total + step(1)\n" * 10
    passages = parse("a.py", f"class Client:\n    def open(self):\n{body}\n    def send(self):\n{body}").passages
    assert (passages[-1].heading, passages[-1].defines, passages[-1].first_line) == ("Client > send", ("send",), 14)


def test_a_syntax_error_spares_the_other_definitions():
    titles = [h.title for h in parse("a.py", "def one():\n    x = = 1\n\ndef two():\n    pass\n").outline]
    assert titles == ["one", "two"]


HARD = {
    "line.txt": "word " * 20_000,
    "chinese.md": "明天上午检查船帆和缆绳" * 1000,
    "base64.json": base64.b64encode(random.Random(1).randbytes(20_000)).decode(),
    "numbers.csv": "1,2,3," * 5000,
    "heading.md": "# " + "帆" * 5000 + "\n## " + "a." * 500 + "\n" + "text " * 500,
    "gap.md": "a" + " " * 10_000 + "b" + "\n" * 10_000 + "c",
    "nested.js": "[" * 5000 + "]" * 5000,
    "nested.cpp": "namespace a {" * 2000 + "}" * 2000,
    "minified.js": "function a(){};" * 500,
    "surrogate.py": "def a():\n    return '\udcff'\n",
}


@pytest.mark.parametrize("name", HARD)
def test_hard_files_give_small_passages(name):
    assert_sound(HARD[name], parse(name, HARD[name]).passages)


FRAGMENTS = ["\n", "\n\n", "\r\n", "\r", "# ", "```", "---", "===", "    ", "\x0c", "帆" * 90, "a b. " * 70]
documents = st.lists(st.sampled_from([*FRAGMENTS, *SOURCES.values()]) | st.text("ab{}(:\"'é", max_size=5), max_size=30)


@seeded
@given(st.sampled_from(["md", "rst", "json", "sh", *SOURCES]), documents.map("".join))
def test_passages_cover_any_text(suffix, text):
    document = parse(f"file.{suffix}", text)
    assert document.text == text
    assert_sound(text, document.passages)
    assert_sound(text, cut_text(text))
    assert all(1 <= h.first_line <= h.last_line <= text.count("\n") + 1 for h in document.outline)


@seeded
@given(st.binary(max_size=200))
def test_any_bytes_parse(content):
    assert "\r" not in parse("file", content).text


def test_an_edit_changes_few_passages():
    original = paragraphs(120)
    before = {passage.text for passage in parse("a.md", "\n\n".join(original)).passages}
    changed = []
    for index in range(0, len(original), 3):
        edited = [*original[:index], original[index] + " Then we rest.", *original[index + 1 :]]
        changed.append(len({passage.text for passage in parse("a.md", "\n\n".join(edited)).passages} - before))
    assert max(changed) <= 3
    assert changed.count(1) >= 0.8 * len(changed)


def test_a_short_message_is_one_passage():
    assert cut_text("# Plan\nDon't mock the database.") == (Passage("# Plan\nDon't mock the database.", 1, 2),)
    assert cut_text(" \n") == ()


def test_parsing_a_note_loads_no_heavy_library():
    script = "import sys, knarr.parse as p; p.parse('a.md', b'# Note'); print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout.split()
    assert not {"tree_sitter", "yaml", "chardet"} & set(loaded)
