"""Send the same files and requests to knarr and to OpenViking, one server at a time, and compare their times."""

import argparse
import json
import os
import statistics
import sys
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import partial
from pathlib import Path

from benchmarks.server import models, texts
from benchmarks.server.harness import Client, Server, free_port, killing, start_knarr
from benchmarks.speed.corpus import scratch
from benchmarks.speed.report import milliseconds

FOLDER = "viking://resources/library"
CLIENTS = 8
WARM_UP = 20
STARTS = 3


class Requests:
    """The nth request of a kind is the same for both servers. Each says whether it got anything."""

    def __init__(self, pages: dict[str, str]) -> None:
        self.pages, self._names, self._phrases = pages, list(pages), iter(texts.phrases(pages))

    def find(self, client: Client, number: int) -> bool:
        return client.post("search/find", query=next(self._phrases), limit=10)["total"] > 0

    def context(self, client: Client, number: int) -> bool:
        return bool(client.post("search/search", query=next(self._phrases), mode="context")["entries"])

    def read(self, client: Client, number: int) -> bool:
        name = self._names[number % len(self._names)]
        return client.get("content/read", uri=f"{FOLDER}/{name}").strip() == self.pages[name].strip()

    def ls(self, client: Client, number: int) -> bool:
        return len(client.get("fs/ls", uri=FOLDER)) == len(self.pages)

    def message(self, client: Client, number: int) -> bool:
        added = client.post(f"sessions/chat-{number // 50}/messages", role="user", content=next(self._phrases))
        return added["message_count"] > 0

    def mixed(self, client: Client, number: int) -> bool:
        return (self.find, self.context, self.read, self.ls, self.message)[number % 5](client, number)


def measure(start: Callable[[], Server], pages: dict[str, str], samples: int) -> dict[str, float]:
    requests, figures = Requests(pages), {}
    with killing(start()) as server:
        client = Client(server.port)
        for name, text in pages.items():
            client.post("content/write", uri=f"{FOLDER}/{name}", content=text, mode="create")
        client.post("system/wait")
        for kind in (requests.find, requests.context, requests.read, requests.ls):
            figures[f"{kind.__name__}, ms"] = _median(kind, server, samples)
        figures[f"{CLIENTS} clients, find, requests/s"] = _throughput(requests.find, server, 4 * samples)
        # Last, because in knarr messages are searched too, which would change what the others measure.
        figures["add a message, ms"] = _median(requests.message, server, samples)
        figures[f"{CLIENTS} clients, all five, requests/s"] = _throughput(requests.mixed, server, 4 * samples)
        figures["resident memory, MB"] = server.megabytes()
    starts = []
    for _ in range(STARTS):
        with killing(start()) as server:
            starts.append(server.seconds_to_ready)
    return figures | {"ready, s": statistics.median(starts)}


def _median(request: Callable[[Client, int], bool], server: Server, samples: int) -> float:
    client, answered = Client(server.port), []
    times = [milliseconds(lambda n: answered.append(request(client, n)), n) for n in range(WARM_UP + samples)]
    if sum(answered) < 0.9 * len(answered):
        raise SystemExit(f"Only {sum(answered)} of {len(answered)} calls of {request.__name__} gave an answer.")
    return statistics.median(times[WARM_UP:])


def _throughput(request: Callable[[Client, int], bool], server: Server, total: int) -> float:
    def work(first: int) -> None:
        client = Client(server.port)
        for number in range(first, total, CLIENTS):
            request(client, number)

    began = time.perf_counter()
    with ThreadPoolExecutor(CLIENTS) as clients:
        list(clients.map(work, range(CLIENTS)))
    return total / (time.perf_counter() - began)


@contextmanager
def openviking(program: Path, folder: Path) -> Iterator[Callable[[], Server]]:
    """Gives what starts it. It has a home of its own, and its models are on loopback."""
    port = free_port()
    command = [sys.executable, "-m", models.__name__, port]
    with killing(Server(command, port, folder / "models.log", os.environ)):
        endpoint = {"provider": "openai", "api_base": f"http://127.0.0.1:{port}/v1", "api_key": "unused"}
        settings = {
            "storage": {"workspace": str(folder / "openviking")},
            "embedding": {"dense": endpoint | {"model": "minilm", "dimension": models.DIMENSIONS, "input": "text"}},
            "vlm": endpoint | {"model": "stub"},
            "server": {"host": "127.0.0.1", "port": free_port()},
        }
        (folder / "ov.conf").write_text(json.dumps(settings))
        env = {"PATH": os.environ["PATH"], "HOME": str(folder), "LITELLM_LOCAL_MODEL_COST_MAP": "True"}
        command = [program, "--config", folder / "ov.conf"]
        yield partial(Server, command, settings["server"]["port"], folder / "openviking.log", env)


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.server.side_by_side", description=__doc__)
    parser.add_argument("--openviking", type=Path, help="its openviking-server program (default: measure knarr alone)")
    parser.add_argument("--files", type=int, default=100)
    parser.add_argument("--samples", type=int, default=300, help="of each kind of request")
    parser.add_argument("--workers", type=int, default=1, help="knarr's processes")
    options = parser.parse_args()
    pages, theirs = texts.pages(options.files), {}
    if (needed := 11 * options.samples + 3 * WARM_UP) > len(texts.phrases(pages)):
        parser.error(f"these files do not hold {needed:,} distinct queries; give more files or fewer samples")

    with scratch() as folder:
        ours = measure(partial(start_knarr, folder, free_port(), options.workers), pages, options.samples)
        if options.openviking:
            with openviking(options.openviking, folder) as start:
                theirs = measure(start, pages, options.samples)
    print(f"{len(pages)} files, medians of {options.samples}, {options.workers} worker(s), {os.cpu_count()} cores\n")
    print("| | knarr | OpenViking | knarr ÷ OpenViking |\n|---|--:|--:|--:|")
    for label, figure in ours.items():
        other = f"{theirs[label]:,.2f} | {figure / theirs[label]:.2f}" if theirs else " | "
        print(f"| {label} | {figure:,.2f} | {other} |")


if __name__ == "__main__":
    main()
