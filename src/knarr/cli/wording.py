"""Results as a person reads them."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

from knarr.results import (
    Added,
    Entry,
    Job,
    Match,
    Revision,
    Skipped,
    Stat,
    Status,
    Watch,
    Written,
)

if TYPE_CHECKING:
    from knarr.conversations import Commit, Message, SessionContext, SessionInfo, Task

WIDTH = 120
NAMED_PER_REASON = 8
_CONTROLS = dict.fromkeys([*range(32), *range(127, 160)], " ")


def one_line(text: str, width: int = 10_000) -> str:
    """Stored text cannot move the cursor or start a line of its own."""
    text = " ".join(text[: 8 * width].translate(_CONTROLS).split())
    return text if len(text) <= width else text[: width - 1] + "…"


def plain(text: str) -> str:
    return text


def nothing(_: object) -> str:
    return ""


def listing(entries: Sequence[Entry]) -> str:
    return _with_abstracts([(entry.name, entry) for entry in entries]) or "(empty)"


def tree(entries: Sequence[Entry]) -> str:
    top = min((entry.uri.count("/") for entry in entries), default=0)
    return _with_abstracts([("  " * (e.uri.count("/") - top) + e.name, e) for e in entries]) or "(empty)"


def addresses(entries: Sequence[Entry]) -> str:
    return "\n".join(entry.uri.translate(_CONTROLS) for entry in entries) or "No matches."


def matches(found: Sequence[Match]) -> str:
    lines = (f"{match.uri.translate(_CONTROLS)}#L{match.line}: {one_line(match.text, 400)}" for match in found)
    return "\n".join(lines) or "No matches."


def stat(state: Stat) -> str:
    stages = [stage for stage in ("saved", "summarised", "embedded") if getattr(state, stage)]
    return _fields(
        {
            "uri": state.uri,
            "kind": f"{state.kind} {'directory' if state.is_dir else f'file of {state.size:,} bytes'}",
            "version": state.version,
            "created": f"{state.created_at.astimezone():%Y-%m-%d %H:%M:%S}",
            "updated": f"{state.updated_at.astimezone():%Y-%m-%d %H:%M:%S}",
            "stages": ", ".join(stages),
            "abstract": state.abstract,
        }
    )


def history(revisions: Sequence[Revision]) -> str:
    return "\n".join(
        one_line(f"v{each.version} {each.at.astimezone():%Y-%m-%d %H:%M:%S} {each.action} by {each.actor}: {each.uri}")
        + (" (removed)" if each.removed else "")
        for each in revisions
    )


def added(result: Added) -> str:
    counts = (
        f"{result.new:,} new, {result.changed:,} changed, {result.unchanged:,} unchanged, {result.removed:,} removed"
    )
    lines = [f"{result.uri}: {counts}"]
    if result.removed_uris:
        lines.append(f"Removed: {_some([uri.removeprefix(f'{result.uri}/') for uri in result.removed_uris])}")
    lines += _by_reason("Left out", result.skipped) + _by_reason("Kept but not read", result.unread)
    return "\n".join(map(one_line, lines))


def watch(each: Watch) -> str:
    state = f"next at {each.next_at.astimezone():%Y-%m-%d %H:%M:%S}" if each.next_at else "paused"
    refreshed = f"refreshed at {each.refreshed_at.astimezone():%Y-%m-%d %H:%M:%S}"
    line = one_line(f"{each.uri} follows {each.source} every {each.every:,.0f} s: {refreshed}, {state}")
    return f"{line}\n  {one_line(each.problem)}" if each.problem else line


def watches(listed: Sequence[Watch]) -> str:
    return "\n".join(map(watch, listed)) or "No watches."


def written(result: Written) -> str:
    return one_line(f"{result.uri} (version {result.version})")


def message(result: "Message") -> str:
    return f"Stored as message {result.number} ({one_line(result.id)})."


def messages(said: "Sequence[Message]") -> str:
    from knarr.sessions.parts import shown

    lines = (f"{each.number} {each.at:%Y-%m-%d %H:%M} {each.speaker or each.role}: {shown(each)}" for each in said)
    return "\n".join(map(one_line, lines)) or "(empty)"


def commit(result: "Commit") -> str:
    if not result.archived:
        return "There are no new messages to archive."
    count = f"{result.archived:,} {'message' if result.archived == 1 else 'messages'}"
    return f"Archived {count} in {result.archive_uri} (task {result.task_id})"


def sessions(listed: "Sequence[SessionInfo]") -> str:
    lines = (
        f"{each.id} {each.updated_at.astimezone():%Y-%m-%d %H:%M} "
        f"{each.consolidated:,} of {each.messages:,} messages consolidated: {each.abstract}"
        for each in listed
    )
    return "\n".join(one_line(line, WIDTH) for line in lines) or "No sessions."


def session_context(context: "SessionContext") -> str:
    memory = "\n".join(map(one_line, context.working_memory.splitlines()))
    recent = messages(context.messages) if context.messages else ""
    return "\n\n".join(filter(None, [memory, recent])) or "(empty)"


def task(each: "Task") -> str:
    advice = f" Run it again with `knarr retry {each.job}`." if each.state == "failed" else ""
    return one_line(f"{each.state} {each.archive_uri}" + (f": {each.cause}" if each.cause else "")) + advice


def jobs(listed: Sequence[Job]) -> str:
    lines = (f"{job.id} {job.state} {job.kind} {job.uri}" + (f": {job.error}" if job.error else "") for job in listed)
    return "\n".join(map(one_line, lines)) or "No jobs."


def retried(count: int) -> str:
    return f"Retried {count:,} {'job' if count == 1 else 'jobs'}."


def status(state: Status) -> str:
    fields = {
        "store": f"{state.store} (format {state.format})",
        "holds": _counts(state.counts),
        "stages": _counts(state.stages),
        "jobs": _counts(state.jobs),
        "model": state.model or "none",
    }
    if state.noise is not None:
        fields["noise"] = f"{state.noise:.0%} of the feedback on recalled items says irrelevant"
    advice = ["`knarr wait` runs the pending jobs."] if state.jobs["pending"] else []
    advice += ["`knarr jobs` shows why jobs failed, and `knarr retry` runs them again."] if state.jobs["failed"] else []
    return "\n".join([_fields(fields), *state.notes, *advice])


def _with_abstracts(named: Sequence[tuple[str, Entry]]) -> str:
    labels = [name.translate(_CONTROLS) + ("/" if entry.is_dir else "") for name, entry in named]
    column = min(max(map(len, labels), default=0), 40)
    abstracts = (one_line(entry.abstract, WIDTH - column - 2) for _, entry in named)
    return "\n".join(f"{label:{column}}  {text}".rstrip() for label, text in zip(labels, abstracts, strict=True))


def _fields(fields: Mapping[str, object]) -> str:
    return "\n".join(f"{name:9} {one_line(str(value))}" for name, value in fields.items())


def _counts(counts: Mapping[str, int]) -> str:
    return ", ".join(f"{count:,} {name}" for name, count in counts.items())


def _by_reason(outcome: str, files: Sequence[Skipped]) -> list[str]:
    paths = defaultdict(list)
    for file in files:
        paths[file.reason].append(file.path)
    return [f"{outcome}, because {reason}: {_some(names)}" for reason, names in paths.items()]


def _some(names: Sequence[str]) -> str:
    more = len(names) - NAMED_PER_REASON
    return ", ".join(names[:NAMED_PER_REASON]) + (f" and {more:,} more (--json lists all)" if more > 0 else "")
