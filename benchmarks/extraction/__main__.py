"""Scores the rules on model-labelled utterances, or prints a sample of what they keep from LongMemEval."""

import argparse
import gzip
import json
import random
import time
from collections import defaultdict
from datetime import UTC, datetime
from pathlib import Path

from knarr.conversations import Message
from knarr.memory.rules import candidates

HERE = Path(__file__).parent
SAID_AT = datetime(2026, 3, 4, tzinfo=UTC)
SAMPLE_SIZE = 100


def score(path: Path, show_mistakes: bool) -> None:
    outcomes: dict[tuple[str, str], list[bool]] = defaultdict(list)
    for line in filter(None, path.read_text("utf-8").splitlines()):
        label, language, text = line.split("\t", 2)
        is_kept = bool(candidates([Message("m", "user", text.replace("\\n", "\n"), SAID_AT)]))
        is_right = is_kept == (label == "keep")
        outcomes[language, label].append(is_right)
        outcomes["all", label].append(is_right)
        if show_mistakes and not is_right:
            print(f"should {label}: {text}")
    print(path.name)
    for language in ("en", "zh", "all"):
        kept, refused = outcomes[language, "keep"], outcomes[language, "refuse"]
        print(f"  {language:3}  kept {share(kept)}  refused {share(refused)}")


def share(outcomes: list[bool]) -> str:
    return f"{sum(outcomes) / len(outcomes):6.1%} of {len(outcomes):3}" if outcomes else "none"


def sample(folder: Path, seed: int) -> None:
    with gzip.open(folder / "longmemeval.jsonl.gz") as lines:
        messages = [
            Message(said["id"], "user", said["text"], datetime.fromisoformat(said["at"]))
            for line in lines
            for session in json.loads(line)["sessions"]
            for said in session["messages"]
            if said["role"] == "user"
        ]
    began = time.process_time()
    found = candidates(messages)
    each = (time.process_time() - began) / len(messages)
    print(f"{len(found)} memories from {len(messages)} user messages, {each * 1000:.2f} ms a message")
    for memory in random.Random(seed).sample(found, min(SAMPLE_SIZE, len(found))):
        print(f"{memory.type:11} {memory.happened or ''}  {memory.text}")


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.extraction", description=__doc__)
    parser.add_argument("files", nargs="*", type=Path, help="labelled utterances (default: tuning.tsv)")
    parser.add_argument("--held-out", action="store_true", help="also score held_out.tsv, which is never tuned to")
    parser.add_argument("--mistakes", action="store_true", help="print the utterances that were misjudged")
    parser.add_argument("--longmemeval", action="store_true", help="print a sample of memories instead")
    parser.add_argument("--data", type=Path, default=Path("../shared/data/chat"), help="the folder of the histories")
    parser.add_argument("--seed", type=int, default=0, help="of the sample")
    options = parser.parse_args()
    if options.longmemeval:
        sample(options.data, options.seed)
        return
    for path in options.files or [HERE / "tuning.tsv"]:
        score(path, options.mistakes)
    if options.held_out:
        score(HERE / "held_out.tsv", show_mistakes=False)


if __name__ == "__main__":
    main()
