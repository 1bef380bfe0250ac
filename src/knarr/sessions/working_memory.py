"""Where a conversation's work stands, in sentences taken from the conversation itself."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field

from knarr.conversations import Message
from knarr.memory.instructions import instructions_in
from knarr.memory.keys import key_of
from knarr.memory.patterns import CJK, any_of, either
from knarr.sessions import cues
from knarr.sessions.cues import Cue

LONGEST_OVERVIEW = 4000
LONGEST_ABSTRACT = 256
_LONGEST_TASK = 300
_LONGEST_ITEM = 220

_HEADINGS = {
    "task": "## Task",
    "findings": "## Findings",
    "constraints": "## Constraints",
    "files": "## Files",
    "done": "## Done",
    "next_steps": "## Next steps",
}
_MOST_ITEMS = {"findings": 4, "constraints": 8, "files": 8, "done": 3, "next_steps": 4}

_TERM = re.compile(rf"[a-z0-9]{{3,}}|(?=([{CJK}]{{2}}))")
_EMPTY_WORDS = either(
    any_of("""
        the, and, for, that, this, with, next, steps?, then, still, needs?, should, will, would, want, have, has,
        haven, not, yet, you, can, could, please, now, also, first, let, are, was, from, into, tomorrow, later,
        whether, write, make, look, ahead, try, run, 下一, 一步, 接下, 下来, 需要, 已经
    """)
)
_WORD_ENDING = re.compile(r"(?<=\w{3})(?:ing|ed|es|e|s)$")
_DOUBLED_LETTER = re.compile(r"(\w)\1$")
_SAME_STEP_OVERLAP = 0.6
_ENOUGH_FINDINGS = 3


@dataclass(frozen=True, slots=True)
class WorkingMemory:
    """The task and what is known about it. Each list runs from oldest to newest."""

    task: str = ""
    findings: tuple[str, ...] = ()
    constraints: tuple[str, ...] = ()
    files: tuple[str, ...] = ()
    done: tuple[str, ...] = ()
    next_steps: tuple[str, ...] = ()

    def __bool__(self) -> bool:
        return any(self._sections().values())

    @property
    def abstract(self) -> str:
        """One line: the task and the next step, or else the latest news."""
        steps = [step if step.lower().startswith(("next", "下一步")) else f"Next: {step}" for step in self.next_steps]
        news = steps[:1] or self.done[-1:] or self.findings[-1:] or self.constraints[-1:] or [""]
        task = _shorten(self.task, max(LONGEST_ABSTRACT // 2, LONGEST_ABSTRACT - len(news[0]) - 3))
        return _shorten(" — ".join(filter(None, [task, news[0]])), LONGEST_ABSTRACT)

    def render(self, source: str = "") -> str:
        """Markdown for the next conversation's prompt. `source` says who wrote it, if not the conversation itself."""
        ending = f"\n\n## Source\n- {_shorten(source, LONGEST_OVERVIEW // 4)}" if source and self else ""
        return _markdown(_fitted(self._sections(), LONGEST_OVERVIEW - len(ending))) + ending

    @classmethod
    def within_limits(cls, sections: dict[str, list[str]]) -> "WorkingMemory":
        """From sections of any size: the newest items of each, on one line each."""
        lists = {
            name: [_shorten(item, _LONGEST_ITEM) for item in sections[name] if item.strip()] for name in _MOST_ITEMS
        }
        newest = {name: items[-_MOST_ITEMS[name] :] for name, items in lists.items()}
        return cls._from_sections({"task": [_shorten(" ".join(sections["task"]), _LONGEST_TASK)], **newest})

    @classmethod
    def parse(cls, markdown: str) -> "WorkingMemory":
        """Read what `render` wrote. Other sections are ignored."""
        names = {heading: name for name, heading in _HEADINGS.items()}
        sections: dict[str, list[str]] = {name: [] for name in _HEADINGS}
        items: list[str] = []
        for line in map(str.strip, markdown.splitlines()):
            if line.startswith("## "):
                items = sections[names[line]] if line in names else []
            elif line:
                items.append(line.removeprefix("- "))
        return cls._from_sections(sections)

    def _sections(self) -> dict[str, list[str]]:
        lists = {name: list(getattr(self, name)) for name in _MOST_ITEMS}
        return {"task": [self.task] if self.task else [], **lists}

    @classmethod
    def _from_sections(cls, sections: dict[str, list[str]]) -> "WorkingMemory":
        return cls(" ".join(sections["task"]), **{name: tuple(sections[name]) for name in _MOST_ITEMS})


def update(previous: WorkingMemory | None, messages: Sequence[Message]) -> WorkingMemory:
    """The working memory after these messages, carrying forward whatever they leave standing."""
    notes = _Notes.resume(previous or WorkingMemory())
    for message in messages:
        if message.role in ("user", "assistant"):
            notes.read(message)
    return notes.finish()


@dataclass
class _Notes:
    """A working memory while it is being written."""

    task: str
    lists: dict[str, list[str]]
    finished: bool
    task_is_a_guess: bool = False
    # Sentences without a cue. They fill the gaps, so that the memory always says where the conversation stopped.
    statements: list[str] = field(default_factory=list)
    closing_statements: int = 0
    last_intention: str = ""

    @classmethod
    def resume(cls, memory: WorkingMemory) -> "_Notes":
        lists = memory._sections()
        del lists["task"]
        return cls(memory.task, lists, finished=any(map(cues.declares_finished, memory.done[-1:])))

    def read(self, message: Message) -> None:
        statements: list[str] = []
        for sentence, cue in cues.read(message):
            if message.role == "user":
                sentence, cue = self._hear_user(sentence, cue, statements)
            if cue is Cue.STATEMENT:
                statements.append(sentence)
                self.last_intention = self.last_intention if message.role == "user" else ""
            else:
                self._note(sentence, cue)
            for path in cues.files_in(sentence):
                self._add_file(path)
        if message.role == "user" and statements and not self.task:
            self.task, self.task_is_a_guess = " ".join(statements[:2]), True
        elif statements:
            # A reply opens with its answer and closes with its conclusion.
            ends = statements[:1] + statements[1:][-1:]
            self.statements += ends
            self.closing_statements = len(ends)

    def finish(self) -> WorkingMemory:
        wanted = max(self.closing_statements, _ENOUGH_FINDINGS - len(self.lists["findings"]))
        for statement in self.statements[-wanted:] if wanted else []:
            self._add("findings", statement)
        if self.last_intention and self.task:
            self._note(self.last_intention, Cue.NEXT_STEP)
        task = [_shorten(self.task, _LONGEST_TASK)] if self.task else []
        return WorkingMemory._from_sections(_fitted({"task": task, **self.lists}))

    def _hear_user(self, sentence: str, cue: Cue, background: list[str]) -> tuple[str, Cue]:
        """Note the rules and the task, which only the user can set. Returns what is left of the sentence to note."""
        if cues.changes_task(sentence):
            self._drop_task()
        rules = list(instructions_in(sentence))
        for rule in rules:
            self._add("constraints", rule)
        if rules:
            rest = _without(rules, sentence)
            if cues.cue_of(rest, "user") is not Cue.REQUEST:
                return sentence, Cue.ASIDE
            sentence, cue = rest, Cue.REQUEST
        if cue is Cue.FINDING and not self.task:
            return sentence, Cue.STATEMENT  # "The build fails" is a usual way to give a task.
        if cue is Cue.QUESTION and self.task and not self.task_is_a_guess:
            return sentence, Cue.INTENTION  # It is the next step until it is answered.
        if cue not in (Cue.REQUEST, Cue.QUESTION):
            return sentence, cue
        if self.task and cues.only_resumes(sentence):
            return sentence, Cue.ASIDE
        if self.finished and not self._follows_up(" ".join([*background, sentence]), has_background=bool(background)):
            self._drop_task()
        if self.task and not self.task_is_a_guess:
            return sentence, Cue.NEXT_STEP
        self._set_task(sentence, background)
        return sentence, Cue.ASIDE

    def _follows_up(self, request: str, has_background: bool) -> bool:
        terms = _terms(request)
        known = _terms(" ".join([self.task, *self.lists["next_steps"], *self.lists["findings"]]))
        return (cues.points_back(request) and not has_background) or len(terms) < 2 or len(terms & known) >= 2

    def _set_task(self, request: str, background: list[str]) -> None:
        # "Can you look into it?" says little without what came before it.
        before = " ".join([self.task, *background[-2:]])
        room = max(_LONGEST_TASK // 3, _LONGEST_TASK - len(request) - 1)
        self.task = f"{_shorten(before, room)} {request}".strip()
        self.task_is_a_guess = self.finished = False
        del background[-2:]

    def _note(self, sentence: str, cue: Cue) -> None:
        match cue:
            case Cue.CONSTRAINT:
                self._add("constraints", sentence)
            case Cue.INTENTION:
                self.last_intention = sentence
            case Cue.FINDING:
                if not cues.is_guess(sentence):
                    self._drop_steps_covered_by(sentence, only_inquiries=True)
                self._add_news("findings", sentence)
            case Cue.NEXT_STEP:
                self._drop_steps_covered_by(sentence)
                self._add_news("next_steps", sentence)
            case Cue.DONE:
                self._drop_steps_covered_by(sentence)
                self._add_news("done", sentence)
                self.finished = cues.declares_finished(sentence)

    def _add_news(self, name: str, sentence: str) -> None:
        self._add(name, sentence)
        self.last_intention, self.closing_statements = "", 0

    def _add(self, name: str, sentence: str) -> None:
        item = _shorten(sentence, _LONGEST_ITEM)
        key = key_of(item)
        others = [other for other in self.lists[name] if key_of(other) != key]
        self.lists[name] = [*others, item][-_MOST_ITEMS[name] :]

    def _add_file(self, path: str) -> None:
        known = self.lists["files"]
        fullest = next((other for other in known if other.endswith(f"/{path}")), path)
        others = [other for other in known if other != fullest and not fullest.endswith(f"/{other}")]
        self.lists["files"] = [*others, fullest][-_MOST_ITEMS["files"] :]

    def _drop_steps_covered_by(self, sentence: str, only_inquiries: bool = False) -> None:
        said = _terms(sentence)
        for step in list(self.lists["next_steps"]):
            if _overlap(_terms(step), said) >= _SAME_STEP_OVERLAP and (cues.is_inquiry(step) or not only_inquiries):
                self.lists["next_steps"].remove(step)

    def _drop_task(self) -> None:
        standing = [rule for rule in self.lists["constraints"] if any(instructions_in(rule))]
        self.lists = {name: [] for name in _MOST_ITEMS} | {"constraints": standing}
        self.task, self.finished = "", False
        self.statements, self.last_intention = [], ""


def _without(rules: list[str], sentence: str) -> str:
    for rule in rules:
        sentence = sentence.replace(rule, "")
    return sentence.strip(" ,;，；").removesuffix(" and").removesuffix(" but").removeprefix("and ").rstrip(",")


def _terms(sentence: str) -> set[str]:
    words = (match[1] or match[0] for match in _TERM.finditer(sentence.lower()))
    return {_stem(word) for word in words if not _EMPTY_WORDS.fullmatch(word)}


def _stem(word: str) -> str:
    """Just enough for "drop the indexes" to meet "dropped the index"."""
    return _DOUBLED_LETTER.sub(r"\1", _WORD_ENDING.sub("", word))


def _overlap(step: set[str], said: set[str]) -> float:
    return len(step & said) / len(step) if step else 1.0


def _shorten(text: str, limit: int) -> str:
    line = " ".join(text.split())
    return line if len(line) <= limit else line[: limit - 1].rstrip() + "…"


def _fitted(sections: dict[str, list[str]], longest: int = LONGEST_OVERVIEW) -> dict[str, list[str]]:
    """Drop the oldest item of the largest section until the Markdown fits."""
    fitted = {name: [_shorten(item, _LONGEST_TASK) for item in items] for name, items in sections.items()}
    while len(_markdown(fitted)) > longest:
        del max(fitted.values(), key=lambda items: sum(map(len, items[:-1])) + len(items))[0]
    return fitted


def _markdown(sections: dict[str, list[str]]) -> str:
    blocks = ([_HEADINGS[name], *(f"- {item}" for item in items)] for name, items in sections.items() if items)
    return "\n\n".join("\n".join(block) for block in blocks)
