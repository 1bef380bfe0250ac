"""Random operations on the tree, checked against a dictionary."""

import shutil
import tempfile

import pytest
from helpers import RESOURCES, uris
from hypothesis import seed, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, precondition, rule

import knarr

NAMES = ["a", "A", "a0", "a.md", "a#L3", "#", "%", "%41", "_", "?", "*", " ", "b c", "x\ny", "航海", ".abstract.md"]
WORDS = ["keel", "mast", "rudder", "anchor"]
ROOTS = [RESOURCES, "viking://user/default/resources", "viking://user/default/memories"]
DIRECTORY = None

texts = st.lists(st.sampled_from(WORDS), max_size=3).map(lambda words: "".join(f"{word}\n" for word in words))


def parent(uri):
    return uri.rpartition("/")[0]


@seed(2027)
@settings(max_examples=8, stateful_step_count=20, deadline=None, database=None)
class Tree(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.folder = tempfile.mkdtemp()
        self.db = knarr.open(self.folder, embedder=None)
        self.model = dict.fromkeys(ROOTS, DIRECTORY)

    def teardown(self):
        self.db.close()
        shutil.rmtree(self.folder)

    @rule(data=st.data(), text=texts, mode=st.sampled_from(["replace", "append", "create"]))
    def write(self, data, text, mode):
        uri = self.any_address(data)
        is_taken = uri in self.model and (mode == "create" or self.model[uri] is DIRECTORY)
        if self.attempt(not is_taken and self.has_room(uri), self.db.write, uri, text, mode):
            self.put(uri, self.model.get(uri, "") + text if mode == "append" else text)

    @rule(data=st.data())
    def mkdir(self, data):
        uri = self.any_address(data)
        if self.attempt(self.model.get(uri) is DIRECTORY and self.has_room(uri), self.db.mkdir, uri):
            self.put(uri, DIRECTORY)

    @precondition(lambda self: len(self.model) > len(ROOTS))
    @rule(data=st.data(), keep=st.booleans(), overwrite=st.booleans())
    def move_or_copy(self, data, keep, overwrite):
        old, new = self.existing(data), self.any_address(data)
        if old == new:
            return
        taken = self.subtree(old)
        replaces = overwrite and DIRECTORY not in (self.model[old], self.model.get(new))
        allowed = self.has_room(new) and not new.startswith(f"{old}/") and (new not in self.model or replaces)
        operation, options = (self.db.cp, {"recursive": True}) if keep else (self.db.mv, {})
        if self.attempt(allowed, operation, old, new, overwrite=overwrite, **options):
            for uri in taken:
                self.put(new + uri.removeprefix(old), self.model[uri] if keep else self.model.pop(uri))

    @precondition(lambda self: len(self.model) > len(ROOTS))
    @rule(data=st.data(), recursive=st.booleans())
    def remove(self, data, recursive):
        uri = self.existing(data)
        if self.attempt(recursive or self.subtree(uri) == [uri], self.db.rm, uri, recursive=recursive):
            for each in self.subtree(uri):
                del self.model[each]

    @invariant()
    def listings_and_reads_agree(self):
        for root in ROOTS:
            assert sorted(uris(self.db.tree(root))) == self.subtree(root)[1:]
        for uri, text in self.model.items():
            if text is DIRECTORY:
                assert set(uris(self.db.ls(uri))) == {each for each in self.model if parent(each) == uri}
            else:
                assert self.db.read(uri) == text

    @invariant()
    def searches_agree(self):
        directories = [uri for uri, text in self.model.items() if text is DIRECTORY]
        for word in WORDS:
            expected = sorted(uri for uri, text in self.model.items() if word in (text or ""))
            assert sorted(uris(self.db.find(word, limit=1000))) == expected
            assert sorted(set(uris(self.db.grep(word)))) == expected
            for under in directories[-2:]:
                inside = [uri for uri in expected if uri.startswith(f"{under}/")]
                assert sorted(uris(self.db.find(word, under, limit=1000))) == inside

    def existing(self, data):
        return data.draw(st.sampled_from(sorted(self.model.keys() - ROOTS)))

    def any_address(self, data):
        start = data.draw(st.sampled_from(sorted(self.model)))
        return "/".join([start, *data.draw(st.lists(st.sampled_from(NAMES), min_size=int(start in ROOTS), max_size=2))])

    def subtree(self, top):
        return sorted(uri for uri in self.model if uri == top or uri.startswith(f"{top}/"))

    def has_room(self, uri):
        return not any(text is not DIRECTORY and uri.startswith(f"{file}/") for file, text in self.model.items())

    def put(self, uri, text):
        self.model[uri] = text
        while uri not in ROOTS:
            uri = parent(uri)
            self.model[uri] = DIRECTORY

    @staticmethod
    def attempt(allowed, operation, *arguments, **options):
        if allowed:
            operation(*arguments, **options)
        else:
            with pytest.raises((knarr.Conflict, knarr.Invalid)):
                operation(*arguments, **options)
        return allowed


TestTheTreeBehavesLikeADictionary = Tree.TestCase
