import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from knarr.layers.extractive import Child, summarise_directory, summarise_file
from knarr.parse import parse

seeded = settings(derandomize=True, deadline=None, max_examples=100)
FILLER = "The crew mends the sail. " * 30


def summary(name, content):
    return summarise_file(name, parse(name, content), len(content))


def file(name, abstract=""):
    return Child(name, False, 100, abstract)


def assert_within_limits(result):
    assert 0 < len(result.abstract) <= 256
    assert "\n" not in result.abstract
    assert len(result.overview) <= 4000


def test_a_short_note_is_its_own_abstract():
    assert (
        summary("a.md", "Deploys go out\non Thursdays.\n\nAsk Kim.").abstract == "Deploys go out on Thursdays. Ask Kim."
    )


def test_front_matter_is_no_part_of_a_note():
    assert summary("a.md", "---\ntype: preference\n---\nUse tabs.\n").abstract == "Use tabs."


def test_a_skill_is_its_description():
    skill = "---\nname: check\ndescription: Check a tenant's config.\n---\n# Check\n\nSteps."
    assert summary("SKILL.md", skill).abstract == "Check a tenant's config."


def test_a_document_gives_its_title_lead_and_sections():
    text = f"# Ship\n\n[![CI](a.svg)](b)\n\nA **small** [boat](c).\n\n## Install\n\n{FILLER}\n\n## Use\n\n{FILLER}\n"
    result = summary("README.md", text)
    assert result.abstract == "Ship: A small boat. Covers Install, Use."
    assert "  - Install (L7-L9): The crew mends the sail." in result.overview


def test_code_gives_its_documentation_and_skeleton_but_not_its_licence():
    source = (
        "#!/usr/bin/env python\n# Copyright 2020 Kim\n# All rights reserved.\n\n# Retry failed charges.\n\n"
        "import time\n\n"
        'def retry(\n    charge: int,\n) -> bool:\n    """Try again. And again."""\n\ndef _pause(): ...\n'
    )
    result = summary("retry.py", source)
    assert result.abstract == "Retry failed charges. Defines retry."
    assert "Imports: time." in result.overview
    assert "- def retry(charge: int) -> bool (L9-L12): Try again." in result.overview


def test_the_underlined_title_of_a_docstring_is_passed_over():
    assert summary("api.py", '"""\nship.api\n~~~~~~~~\n\nCalls the harbour.\n"""\n').abstract == "Calls the harbour."


def test_a_module_of_constants_names_them():
    assert summary("limits.py", "import os\nTIMEOUT = 3\nRETRIES = 2\n").abstract == "Defines TIMEOUT, RETRIES."


def test_a_binary_file_gives_its_kind_and_size():
    assert summary("logo.woff", b"\0" * 2500).abstract == "WOFF font, 2.5 kB."


def test_a_long_outline_keeps_its_top_level_and_says_what_is_missing():
    methods = "".join(f"    def method_{number}(self): ...\n" for number in range(400))
    result = summary("big.py", f"class First:\n{methods}class Last:\n{methods}")
    assert_within_limits(result)
    assert "- Last (L402-L802)" in result.overview
    assert "more entries are not shown" in result.overview


def test_a_text_without_headings_is_mapped_to_its_end():
    assert "-L199: " in summary("log.txt", f"{FILLER}\n\n" * 100).overview


def test_a_readme_speaks_for_its_directory():
    children = [file("retry.py", "Defines retry."), file("README.md", "Billing service. Covers Install.")]
    result = summarise_directory("billing", children, 2)
    assert result.abstract == "Billing service. Contains README.md, retry.py."
    assert "- retry.py: Defines retry." in result.overview


def test_otherwise_shared_words_do():
    children = [file("a.md", "The invoice of a tenant."), file("b.md", "Each tenant gets one invoice.")]
    assert summarise_directory("notes", children, 2).abstract.startswith("Documents that mention invoice, tenant.")


def test_a_folder_of_code_names_its_main_definitions():
    children = [file("a.py", "Client: Sends requests. Also defines send."), file("b.py", "Defines URL, quote.")]
    assert summarise_directory("ship", children, 2).abstract == "Python code with Client, URL. Contains a.py, b.py."


def test_tests_say_what_they_test():
    assert summary("test_sail.py", "def test_a_torn_sail(): ...\n").abstract == "Tests a torn sail."
    children = [file("test_sail.py"), file("rope_test.go")]
    assert summarise_directory("tests", children, 2).abstract.startswith("Tests of rope, sail.")


@pytest.mark.parametrize("children", [[], [file("README.md", "Billing service.")]])
def test_a_fixed_directory_opens_with_its_purpose(children):
    assert summarise_directory("resources", children, len(children), "Shared.").overview.startswith("Shared.\n\n")


def test_the_class_that_a_file_is_named_after_speaks_for_it():
    source = 'class AsyncClient:\n  """Waits."""\n  a = 1\n  b = 2\nclass Client:\n  """Sends."""\n  a = 1\n'
    assert summary("_client.py", source).abstract == "Client: Sends. Also defines AsyncClient."


def test_an_example_in_a_docstring_is_no_abstract():
    source = 'class URL:\n  """\n  url = URL("a")\n\n  assert url.scheme == "https"\n  """\n'
    assert summary("urls.py", source).abstract == "Defines URL."


def test_a_template_gives_its_title_and_not_its_markup():
    assert summary("a.html", "<h1>{% block title %}Log In{% endblock %}</h1>").abstract == "HTML template: Log In"


def test_a_large_directory_counts_what_it_leaves_out_in_the_overview_alone():
    children = [file(f"a-rather-long-name-{number}.md", FILLER[:200]) for number in range(200)]
    result = summarise_directory("notes", children, 900)
    shown = result.overview.count("\n- ")
    assert f"({900 - shown} more of 900 entries are not shown.)" in result.overview
    assert summarise_directory("notes", children, 901).abstract == result.abstract


@seeded
@given(
    st.lists(
        st.builds(Child, st.text(min_size=1), st.booleans(), st.integers(0), st.text()), unique_by=lambda c: c.name
    )
)
def test_any_directory_keeps_the_limits_in_any_order(children):
    result = summarise_directory("folder", children, len(children))
    assert_within_limits(result)
    assert summarise_directory("folder", children[::-1], len(children)) == result


PIECES = ["\n", "\n\n", "# ", "## Title\n", "---\n", "description: ", "def f(a):\n  pass\n", "帆" * 300, FILLER]


@seeded
@given(
    st.sampled_from(["a.md", "a.py", "a.csv", "a.yml", "SKILL.md"]),
    st.lists(st.sampled_from(PIECES)),
    st.integers(1, 40),
)
def test_any_file_keeps_the_limits(name, pieces, repeats):
    assert_within_limits(summary(name, "".join(pieces) * repeats))
