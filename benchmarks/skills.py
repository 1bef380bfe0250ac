"""How often the right skill comes first for a task that does not name it.

    python -m benchmarks.skills --data FOLDER

The folder holds the skills that `skill_tasks.json` names, from obra/superpowers and anthropics/skills.
"""

import json
import tempfile
from pathlib import Path

import click

import knarr

TASKS = Path(__file__).with_name("skill_tasks.json")


@click.command(help=__doc__)
@click.option("--data", required=True, type=click.Path(exists=True, path_type=Path), help="The folder of skills.")
@click.option("--tasks", "sets", multiple=True, default=["main", "fresh"], type=click.Choice(["main", "fresh"]))
@click.option("--misses", is_flag=True, help="List the tasks for which another skill came first.")
def main(data: Path, sets: tuple[str, ...], misses: bool) -> None:
    labelled = json.loads(TASKS.read_text("utf-8"))
    with tempfile.TemporaryDirectory() as store, knarr.open(store) as db:
        added = db.add_skill(data)
        db.wait()
        click.echo(f"{len(added.skills)} skills installed, {len(added.skipped)} left out")
        for name in sets:
            first = among_three = 0
            for task, right in labelled[name]:
                found = [hit.skill.name for hit in db.find_skills(task, limit=3)]
                first += found[:1] == [right]
                among_three += right in found
                if misses and found[:1] != [right]:
                    click.echo(f"  {task!r}: wanted {right}, found {', '.join(found)}")
            total = len(labelled[name])
            click.echo(f"{name}: first for {first} of {total} ({first / total:.1%}), in the top 3 for {among_three}")


if __name__ == "__main__":
    main()
