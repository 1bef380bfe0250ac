"""Decides what becomes of a candidate: it is skipped, created, merged, or made to supersede an older memory."""

import re
from collections.abc import Iterable, Sequence
from datetime import datetime

from msgspec.structs import replace

from knarr.conversations import Message
from knarr.memory import echoes
from knarr.memory.candidates import Candidate, Rejected
from knarr.memory.keys import key_of
from knarr.memory.results import MemoryChange
from knarr.memory.shelf import Held, Shelf
from knarr.memory.types import MemoryType
from knarr.store.passages import digest
from knarr.tree.memory_files import Fact, cited, fingerprint

# A memory keeps the addresses of this many messages, so that saying a thing often does not make it ever dearer.
MOST_EVIDENCE = 100
# How far back "it" can point, in memories.
WITHIN_REACH = 50
# Two lists are one if they share this much of the shorter, and their keys share a word.
SHARED_ITEMS = 2 / 3
_FIRST_PERSON = re.compile(r"\b(?:i|my|me|mine)\b|我(?!们)", re.IGNORECASE)
_ARTICLES = re.compile(r"\b(?:[Tt]he|an?) (?=\w)")
_WORD = re.compile(r"[^\W_]+")
_KEY_DIGEST = re.compile(r"-[0-9a-f]{10}$")


def fact_of(candidate: Candidate, said: datetime, evidence: Sequence[str]) -> Fact:
    """Where several people talk, what each says of themselves has a key of its own."""
    speaker = candidate.evidence[-1].speaker if candidate.evidence else None
    is_personal = candidate.type == "profile" or _FIRST_PERSON.search(candidate.text)
    whose = f"{key_of(speaker)}-" if speaker and is_personal else ""
    happened = candidate.happened.isoformat() if candidate.happened else ""
    # "I ran a marathon yesterday" is news each time.
    wording = f"{whose} {happened} {key_of(_ARTICLES.sub('', candidate.text))}"
    return Fact(
        key=whose + candidate.key.removeprefix(whose),
        said=said,
        speaker=speaker,
        happened=happened,
        value=candidate.value,
        items=candidate.items,
        evidence=tuple(evidence),
        wording=fingerprint(wording),
    )


def message_digest(message: Message) -> int:
    return digest(f"{message.at.timestamp()} {message.text}")


def reconcile(shelf: Shelf, peer: str, type: MemoryType, candidate: Candidate, new: Fact) -> MemoryChange | Rejected:
    text = candidate.text.strip()
    if any(shelf.tx.row("memory.is_forgotten", digest=message_digest(each)) for each in candidate.evidence):
        return Rejected(type.name, text, "a memory from this message was forgotten")
    if candidate.updates:
        held = _antecedent(shelf, peer, candidate, new)
        if held is None:
            return Rejected(type.name, text, "it is not clear which memory it updates")
        text += f" ({_KEY_DIGEST.sub('', held.fact.key).replace('-', ' ')})"  # or it would have no subject
    elif (held := _same_matter(shelf, peer, type, new)) is None:
        place = shelf.place_for(peer, type, new, text)
        return _store(shelf, place, new, "created", None, text, "nothing was known of this", new)

    old, before = held.fact, held.file.text_of(held.fact)
    new = replace(new, key=old.key)
    # What is asked for outright has no evidence, and always stands, even if a message's clock ran ahead.
    is_asked_for = not new.evidence
    if is_asked_for:
        new = replace(new, said=max(old.said, new.said))
    if before is None:
        return _beside_edit(shelf, held, new, text)
    both = replace(old, said=max(old.said, new.said), evidence=_united(old.evidence, new.evidence))

    shortens_list = len(_items(new.items)) < len(_items(old.items + new.items)) == len(_items(old.items))
    if old.items and new.items and not (is_asked_for and shortens_list):
        items = _items(old.items + new.items)
        after = before if len(items) == len(_items(old.items)) else _with_more_items(before, text, items, new)
        merged = replace(both, items=items, value="")
        return _store(shelf, held, merged, "merged", before, after, "the lists are united", new)
    has_same_value = new.value and new.value == old.value and not (new.items and shortens_list)
    if candidate.is_repeat or new.wording == old.wording or has_same_value:
        has_news = not _words(text) <= _words(before) if is_asked_for else _words(text) > _words(before)
        says_more = has_news and new.wording != old.wording
        both = replace(both, wording=new.wording) if says_more else both
        return _store(shelf, held, both, "merged", before, text if says_more else before, "it was said again", new)
    if type.merge == "append":
        after = before if text in before else f"{before}\n\n{text}"
        return _store(shelf, held, both, "merged", before, after, "it adds to what was known", new)
    if new.said < old.said:
        stale = [*new.evidence, *echoes.of(shelf.tx, new.evidence, text, before)]
        outdated = replace(old, superseded=_united(old.superseded, stale))
        return _store(shelf, held, outdated, "skipped", before, before, "a later statement stands", new)
    stale = [*old.evidence, *echoes.of(shelf.tx, old.evidence, before, text)]
    current = replace(new, superseded=_united(old.superseded, stale))
    return _store(shelf, held, current, "superseded", before, text, "the later statement wins", new)


def _same_matter(shelf: Shelf, peer: str, type: MemoryType, new: Fact) -> Held | None:
    by_key, by_wording, *by_items = new.names
    for name in (by_key, by_wording):
        for held in shelf.named(peer, type, name):
            if held.fact.happened == new.happened or type.name != "events":  # one event does not replace another
                return held
    nominees = (held for name in by_items[:3] for held in shelf.named(peer, type, name))
    return next((held for held in nominees if _is_same_list(held.fact, new)), None)


def _is_same_list(old: Fact, new: Fact) -> bool:
    shared = len(_items(old.items)) + len(_items(new.items)) - len(_items(old.items + new.items))
    overlaps = shared >= max(2, SHARED_ITEMS * min(len(old.items), len(new.items)))
    # "The frontend's languages" and "the backend's languages" may well overlap.
    narrower, wider = sorted((_words(old.key), _words(new.key)), key=len)
    return overlaps and old.speaker == new.speaker and narrower <= wider


def _antecedent(shelf: Shelf, peer: str, candidate: Candidate, new: Fact) -> Held | None:
    """The memory that "it" means: the only recent one with these words, or the last in the same session."""
    shelf.close()
    wanted = _words(" ".join(candidate.updates))
    recent = shelf.tx.rows("memory.latest", peer=peer, said=new.said.timestamp(), limit=WITHIN_REACH)
    found = [held for uri, key, text in recent if wanted <= _words(text) and (held := shelf.held(uri, key))]
    sessions = {cited(address)[0] for address in new.evidence}
    near = [held for held in found if any(cited(address)[0] in sessions for address in held.fact.evidence)]
    return near[0] if near else found[0] if len(found) == 1 else None


def _beside_edit(shelf: Shelf, held: Held, new: Fact, text: str) -> MemoryChange | Rejected:
    """An edit stays. Only what its owner asks to have remembered, and so has no evidence, is added to it."""
    uri, file, _ = held
    if new.evidence:
        return Rejected(file.type, text, f"{uri} was edited by hand, and the edit stays")
    before = file.body
    if text not in before:
        file.body += f"\n- {text}" if file.is_shared else f"\n\n{text}"
        shelf.save(uri, file)
    return MemoryChange("merged", str(uri), file.type, new.key, before, file.body, "it is added to an edit", ())


def _store(
    shelf: Shelf, held: Held, fact: Fact, action: str, before: str | None, after: str, reason: str, new: Fact
) -> MemoryChange:
    after = held.file.set(fact, after)
    shelf.save(held.uri, held.file)
    return MemoryChange(action, str(held.uri), held.file.type, fact.key, before, after, reason, new.evidence)


def _with_more_items(before: str, text: str, items: Sequence[str], new: Fact) -> str:
    names_them_all = len(_items(new.items)) == len(items)
    return text if names_them_all else f"{before}\n\n{text}"


def _united(old: Sequence[str], new: Sequence[str]) -> tuple[str, ...]:
    return tuple(dict.fromkeys([*old, *new]))[-MOST_EVIDENCE:]


def _items(items: Iterable[str]) -> tuple[str, ...]:
    return tuple({item.casefold(): item for item in items}.values())


def _words(text: str) -> set[str]:
    """A Chinese character counts as a word."""
    return set(_WORD.findall(re.sub(r"[\u4e00-\u9fff]", r" \g<0> ", text.casefold())))
