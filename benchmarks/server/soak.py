"""Many clients read and write while the server is killed once. Nothing acknowledged may be lost, nor memory grow."""

import argparse
import json
import random
import statistics
import threading
import time
from collections import Counter, defaultdict
from concurrent.futures import ThreadPoolExecutor

from benchmarks.server import texts
from benchmarks.server.harness import UNREACHABLE, Client, Refused, free_port, killing, start_knarr
from benchmarks.speed.corpus import scratch
from benchmarks.speed.report import milliseconds

FILES_EACH = 20
MESSAGES_IN_SESSION = 50
# Early, so that one process lives long enough for a leak to show.
KILLED_AT = 0.2
MOST_GROWTH = 0.10


class User:
    """One client, and its record of what the server acknowledged."""

    def __init__(self, number: int, port: int, phrases: list[str]) -> None:
        self.counts: Counter[str] = Counter()
        self.faults: list[str] = []
        self._name, self._port, self._phrases = f"client-{number}", port, phrases
        self._client, self._random = Client(port), random.Random(number)
        # A write that got no reply may have been stored or not, so a file can have several right contents.
        self._files: dict[str, list[str]] = {}
        self._messages: defaultdict[str, list[str]] = defaultdict(list)

    def work(self, stop: threading.Event) -> None:
        actions = (self.write, self.message, self.read, self.read, self.find, self.ls)
        while not stop.is_set():
            action = self._random.choice(actions) if self._files else self.write
            try:
                action()
                self.counts[action.__name__] += 1
            except Refused as error:
                self.faults.append(str(error))
            except UNREACHABLE:
                self.counts["unanswered"] += 1
                stop.wait(0.1)

    def write(self) -> None:
        uri, text = f"viking://resources/{self._name}/{self._random.randrange(FILES_EACH)}.md", self._text()
        self._files.get(uri, []).append(text)
        self._client.post("content/write", uri=uri, content=text)
        self._files[uri] = [text]

    def message(self) -> None:
        session, text = f"{self._name}-{self.counts['message'] // MESSAGES_IN_SESSION}", self._text()
        self._client.post(f"sessions/{session}/messages", role="user", content=text)
        self._messages[session].append(text)

    def read(self) -> None:
        self._check_file(self._random.choice(list(self._files)))

    def find(self) -> None:
        self._client.post("search/find", query=self._random.choice(self._phrases))

    def ls(self) -> None:
        self._client.get("fs/ls", uri=f"viking://resources/{self._name}")

    def check_everything(self) -> None:
        self._client = Client(self._port)
        for uri in self._files:
            self._check_file(uri)
        for session, sent in self._messages.items():
            stored = self._stored_messages(session)
            self.faults += [f"{session} has {text!r} {stored[text]} times" for text in sent if stored[text] != 1]

    def _check_file(self, uri: str) -> None:
        if self._client.get("content/read", uri=uri) not in self._files[uri]:
            self.faults.append(f"{uri} lost an acknowledged write")

    def _stored_messages(self, session: str) -> Counter[str]:
        """Those of its archives too, since a long run commits idle sessions."""
        logs = self._client.post("search/glob", uri=f"viking://~/sessions/{session}", pattern="**/messages.jsonl")
        lines = [line for uri in logs["matches"] for line in self._client.get("content/read", uri=uri).splitlines()]
        return Counter(json.loads(line)["text"] for line in lines)

    def _text(self) -> str:
        return f"{self._random.choice(self._phrases)} {self.counts.total()}"


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.server.soak", description=__doc__)
    parser.add_argument("--seconds", type=float, default=300)
    parser.add_argument("--clients", type=int, default=32)
    parser.add_argument("--workers", type=int, default=1, help="knarr's processes")
    options = parser.parse_args()
    port, phrases, stop = free_port(), texts.phrases(texts.pages(40)), threading.Event()
    users = [User(number, port, phrases) for number in range(options.clients)]

    with scratch() as folder, ThreadPoolExecutor(len(users)) as threads:
        try:
            with killing(start_knarr(folder, port, options.workers)):
                working = [threads.submit(user.work, stop) for user in users]
                time.sleep(KILLED_AT * options.seconds)
            with killing(start_knarr(folder, port, options.workers)) as server:
                memory = []
                for _ in range(80):
                    time.sleep((1 - KILLED_AT) * options.seconds / 80)
                    memory.append(server.megabytes())
                stop.set()
                for each in working:
                    each.result()
                behind = milliseconds(Client(port).post, "system/wait") / 1000
                for user in users:
                    user.check_everything()
        finally:
            stop.set()

    counts, faults = sum((user.counts for user in users), Counter()), [each for user in users for each in user.faults]
    eighths = [statistics.median(memory[at : at + 10]) for at in range(0, 80, 10)]
    growth = eighths[-1] / eighths[3] - 1  # caches fill in the first half
    print(f"{options.clients} clients, {options.seconds:g} s, {options.workers} worker(s), one kill")
    print("requests:", ", ".join(f"{count:,} {kind}" for kind, count in sorted(counts.items())))
    print(f"ready {server.seconds_to_ready:.2f} s after the kill; background work done {behind:.1f} s after the end")
    print("MB by eighths after the kill:", *(f"{each:.0f}" for each in eighths), f"({growth:+.1%} in the second half)")
    print(f"lost or refused: {len(faults)}", *faults[:10], sep="\n")
    if faults or growth > MOST_GROWTH:
        raise SystemExit("Failed.")


if __name__ == "__main__":
    main()
