"""Commands for skills."""

import sys
from typing import TYPE_CHECKING, Any

import click

from knarr.cli.app import command, knarr, then_waits
from knarr.cli.sources import ref_option
from knarr.cli.wording import WIDTH, one_line
from knarr.database import Database

if TYPE_CHECKING:
    from knarr.skills.results import Skill, SkillHit, SkillsAdded, Validation

where_option = click.option("--shared/--private", default=None, help="Only the account's skills, or only your own.")


@knarr.group()
def skill() -> None:
    """Install, find and manage skills. knarr never runs them.

    Example: knarr skill add ./skills --shared
    """


def _given(source: str | None) -> dict[str, Any]:
    return {"data": sys.stdin.read()} if source == "-" else {"source": source}


def _line(each: "Skill") -> str:
    return one_line(f"{each.name}{' (shared)' if each.shared else ''}: {each.description}", WIDTH)


def _added(result: "SkillsAdded") -> str:
    lines = [f"Installed {each.uri}" for each in result.skills]
    return "\n".join(map(one_line, lines + [f"Left out {each.path}: {each.reason}" for each in result.skipped]))


def _whole(each: "Skill") -> str:
    return f"{one_line(each.uri)}\n{one_line(each.description)}\n\n{each.instructions}\n\nFiles: " + one_line(
        ", ".join(each.files)
    )


def _validations(results: "list[Validation]") -> str:
    lines = []
    for each in results:
        lines.append(f"{one_line(each.name or each.path or 'The skill')}: {'valid' if each.valid else 'not valid'}")
        for level, findings in (("error", each.errors), ("warning", each.warnings)):
            lines += [f"  {level} {finding.rule}: {one_line(finding.message)}" for finding in findings]
    return "\n".join(lines)


@command(_added, group=skill)
@click.argument("source")
@ref_option
@click.option("--shared", is_flag=True, help="Install for the whole account.")
@click.option("--only", multiple=True, metavar="NAME", help="Install just this skill. Can be repeated.")
@click.option("--replace", is_flag=True, help="Overwrite another skill of the same name.")
@then_waits
def add(db: Database, source: str, **options: Any) -> "SkillsAdded":
    """Install from a folder, an archive, a git URL, a SKILL.md, MCP tools as JSON, or standard input (-).

    Example: knarr skill add ./skills --only check-tenant-config
    """
    return db.add_skill(**_given(source), **options)


@command(lambda skills: "\n".join(map(_line, skills)) or "No skills.", name="list", group=skill)
@where_option
def list_skills(db: Database, shared: bool | None) -> "list[Skill]":
    """List the skills with their descriptions.

    Example: knarr skill list --shared
    """
    return db.skills(shared=shared)


@command(_whole, group=skill)
@click.argument("name")
@where_option
def show(db: Database, name: str, shared: bool | None) -> "Skill":
    """Print a skill's description and instructions, and name its files.

    Example: knarr skill show check-tenant-config
    """
    return db.skill(name, shared=shared)


@command(lambda hits: "\n".join(f"{hit.score:.2f}  {_line(hit.skill)}" for hit in hits) or "No matches.", group=skill)
@click.argument("task")
@click.option("--limit", default=5, show_default=True, help="Show at most this many.")
@click.option("--min-score", default=0.0, help="Leave out what scores less, from 0 to 1.")
@where_option
def find(db: Database, **options: Any) -> "list[SkillHit]":
    """Find the skills for a task.

    Example: knarr skill find "a customer was charged twice"
    """
    return db.find_skills(**options)


@skill.result_callback()
def _exit_if_invalid(_: object) -> None:
    if click.get_current_context().meta.get("knarr.invalid_skill"):
        sys.exit(1)


@command(_validations, group=skill)
@click.argument("source")
@ref_option
@click.option("--strict", is_flag=True, help="Let warnings count as errors.")
def validate(db: Database, source: str, **options: Any) -> "list[Validation]":
    """Check skills against the Agent Skills format. The exit status is 1 if any is not valid.

    Example: knarr skill validate ./skills --strict
    """
    results = db.validate_skill(**_given(source), **options)
    click.get_current_context().meta["knarr.invalid_skill"] = not all(each.valid for each in results)
    return results


@command(_added, group=skill)
@click.argument("name")
@click.argument("source", required=False)
@ref_option
@where_option
@then_waits
def update(db: Database, name: str, source: str | None, **options: Any) -> "SkillsAdded":
    """Renew a skill from SOURCE, or from where it was added.

    Example: knarr skill update check-tenant-config
    """
    return db.update_skill(name, **_given(source), **options)


@command(lambda removed: one_line(f"Removed {removed.uri}"), group=skill)
@click.argument("name")
@click.option("--shared", is_flag=True, help="Remove the account's skill, for everyone.")
@then_waits
def remove(db: Database, name: str, shared: bool) -> "Skill":
    """Remove a skill. Its files stay in the history.

    Example: knarr skill remove check-tenant-config
    """
    return db.remove_skill(name, shared=shared)
