"""What a source costs after its first import, and how an import grows.

python -m benchmarks.sync changes [FOLDER]    by default the standard library with its tests; takes many minutes
python -m benchmarks.sync growth [FILES]      FILES (5,000) and ten times as many, with no embedder
"""

import argparse
import resource
import shutil
import statistics
import sys
import sysconfig
import time
from collections.abc import Callable, Sequence
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from pathlib import Path
from tempfile import TemporaryDirectory

import knarr
from benchmarks.speed.report import milliseconds
from knarr.models.onnx import OnnxEmbedder
from knarr.settings import DEFAULT_EMBEDDER

TARGET = "viking://resources/tree"
# A sync reads again any file that is younger than this, since its time could hide a change.
SETTLING_SECONDS = 3
QUERY = "where is the spare anchor"


class CountingEmbedder(OnnxEmbedder):
    def __init__(self) -> None:
        super().__init__(DEFAULT_EMBEDDER)
        self.batches: list[int] = []

    def embed(self, texts: Sequence[str]):
        self.batches.append(len(texts))
        return super().embed(texts)


def changes(source: Path) -> None:
    embedder = CountingEmbedder()
    with TemporaryDirectory() as scratch, knarr.open(Path(scratch, "store"), embedder=embedder) as db:
        tree = Path(scratch, "tree")
        shutil.copytree(source, tree, symlinks=True, ignore=shutil.ignore_patterns("site-packages", "__pycache__"))
        time.sleep(SETTLING_SECONDS)
        embedder.embed(["The model is loaded before the clock starts."])

        def cost(action: Callable[[], object]) -> tuple[float, list[int]]:
            embedder.batches = []
            return milliseconds(lambda: (action(), db.wait())) / 1000, embedder.batches

        def edit() -> None:
            with edited.open("a") as file:
                file.write("\n# The spare anchor is under the bench.\n")
            db.add(tree, TARGET)

        by_size = sorted(filter(Path.is_file, tree.rglob("*")), key=lambda path: path.stat().st_size)
        edited = by_size[len(by_size) // 2]
        first = cost(lambda: db.add(tree, TARGET))
        rows = [
            (f"first import of {db.status().counts['files']:,} files", first, ""),
            ("adding it again", cost(lambda: db.add(tree, TARGET)), "100×"),
            ("one edit", cost(edit), "50×"),
            ("moving it", cost(lambda: db.mv(TARGET, f"{TARGET}-moved")), "20×"),
        ]
    print("| | seconds | cheaper | target | embedder calls | texts |\n|---|--:|--:|--:|--:|--:|")
    for label, (seconds, batches), target in rows:
        print(f"| {label} | {seconds:.2f} | {first[0] / seconds:,.0f}× | {target} | {len(batches)} | {sum(batches)} |")


def growth(files: int) -> None:
    print("| files | import | again | peak memory | `find` afterwards, p50 | during the import, p50 / p95 / worst |")
    print("|--:|--:|--:|--:|--:|--:|")
    for count in (files, 10 * files):
        with ProcessPoolExecutor(1) as process:  # one each, so that the peaks are their own
            print(process.submit(_import_notes, count).result(), flush=True)


def _import_notes(count: int) -> str:
    with TemporaryDirectory() as scratch, knarr.open(Path(scratch, "store"), embedder=None) as db:
        tree = _write_notes(Path(scratch, "tree"), count)
        db.write("viking://resources/anchor.md", "The spare anchor is under the bench.")
        db.find(QUERY)
        during = []
        with ThreadPoolExecutor(1) as thread:
            importing = thread.submit(milliseconds, lambda: (db.add(tree), db.wait()))
            while not importing.done() or len(during) < 2:
                during.append(milliseconds(db.find, QUERY))
                time.sleep(0.25)
        again = milliseconds(db.add, tree)
        afterwards = statistics.median(milliseconds(db.find, QUERY) for _ in range(20))
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
    p95 = statistics.quantiles(during, n=20, method="inclusive")[-1]
    return (
        f"| {count:,} | {importing.result() / 1000:.1f} s | {again / 1000:.2f} s | {peak:,.0f} MB "
        f"| {afterwards:.1f} ms | {statistics.median(during):.0f} / {p95:.0f} / {max(during):.0f} ms |"
    )


def _write_notes(tree: Path, count: int) -> Path:
    for number in range(count):
        folder = tree / f"year-{number // 2500}" / f"voyage-{number // 50}"
        folder.mkdir(parents=True, exist_ok=True)
        entries = (f"Watch {watch}: the crew logged mile {number * 7 + watch} and set the sail." for watch in range(8))
        (folder / f"day-{number}.md").write_text(f"# Day {number}\n\n" + "\n".join(entries))
    time.sleep(SETTLING_SECONDS)
    return tree


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("part", choices=["changes", "growth"])
    parser.add_argument("input", nargs="?", help="a folder of text or code, or a number of files")
    arguments = parser.parse_args()
    if arguments.part == "changes":
        changes(Path(arguments.input or sysconfig.get_path("stdlib")))
    else:
        growth(int(arguments.input or 5000))


if __name__ == "__main__":
    main()
