"""The story that knarr is for: work stops on Monday, and one call carries it into Wednesday's conversation."""

import tempfile
import textwrap
from datetime import UTC, datetime, timedelta
from pathlib import Path

import knarr

EXAMPLES = Path(__file__).parent
MONDAY = [
    ("user", "Some fjord-fitness customers were charged twice. Can you find the billing bug?"),
    ("assistant", "I read charges.py and retry.py. A charge that times out is sent again."),
    ("assistant", "I suspect the idempotency key: it is made anew on every attempt. I'll test with a fake database."),
    ("user", "Don't mock the database here. I have to go now."),
    ("assistant", "Understood. The next step is to reproduce the double charge against a real SQLite database."),
]
QUESTION = "carry on with that billing bug, check the tenant config first"


def monday(store: str) -> None:
    with knarr.open(store) as db:
        heading("Monday: an agent reads a billing repository and the team's skills")
        db.add(EXAMPLES / "billing", to="viking://resources/billing")
        db.add(EXAMPLES / "skills", to="viking://agent/skills")
        for entry in db.ls("viking://resources/billing"):
            print(f"  {entry.name:18} {textwrap.shorten(entry.abstract, 80, placeholder='…')}")

        heading("It chases a duplicate charge, is given a rule, and stops halfway")
        chat = db.session("monday")
        for role, text in MONDAY:
            chat.add(role, text, at=datetime.now(UTC) - timedelta(days=2))
            print(f"  {role:>9}: {text}")
        chat.commit()
        db.wait()


def wednesday(store: str) -> None:
    with knarr.open(store) as db:
        heading("Two days later, a new conversation makes one call")
        print(f'  db.context("{QUESTION}", max_tokens=800)\n')
        context = db.context(QUESTION, max_tokens=800, session="wednesday")
        print(context.rendered)
        print(f"\n  {len(context.entries)} entries in {context.stats.used_tokens} tokens, with no API key.")


def heading(text: str) -> None:
    print(f"\n{text}\n{'─' * len(text)}")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        monday(folder)
        wednesday(folder)
    heading("Now try it on a folder of your own")
    print("  source .venv/bin/activate")
    print("  knarr add ~/code/my-project")
    print('  knarr remember "Deploys go out on Thursdays."')
    print('  knarr context "how does a request get authenticated?"')
