"""What the rules of one language make of a clause."""

from dataclasses import dataclass
from datetime import date

from knarr import dates


@dataclass(frozen=True, slots=True)
class Setting:
    """Where a clause was said."""

    today: date
    # In a few lines, statements are the user's own. In a long message, they are mostly material for the job in hand.
    is_short: bool
    # After "fyi" or "correction:", a statement is about the user's surroundings, whatever its subject.
    is_announced: bool = False


@dataclass(frozen=True, slots=True)
class Slot:
    """What a statement settles (the topic), and how."""

    topic: str
    value: str = "yes"
    items: tuple[str, ...] = ()
    updates: tuple[str, ...] = ()


@dataclass(frozen=True, slots=True)
class Reading:
    type: str
    slot: Slot
    is_general: bool = False
    happened: date | None = None


def day_named(clause: str, today: date, *, is_ahead: bool) -> date | None:
    """The day that a clause names, or the first day of the period. People round "ago", so that takes the middle."""
    found = dates.periods(clause, today)
    if not found:
        return None
    # "I booked a flight for April 16 yesterday" happened yesterday. With no other date, it tells of the flight.
    own = [period for period in found if not clause.endswith(" for ", 0, period.start)]
    period = (own or found)[0]
    is_ahead = is_ahead or (not own and period.first == period.last and clause[period.start : period.end][-1].isdigit())
    words = clause[period.start : period.end].lower()
    if words.endswith(("ago", "back", "前")):
        return None if is_ahead else period.first + (period.last - period.first) / 2
    if not is_ahead or period.last >= today:
        return period.first
    # Dates resolve backwards, while a plan means the next such day.
    if words.startswith("on "):
        return date.fromordinal(period.first.toordinal() + 7)
    if not period.has_year and not words.startswith("last") and today.year < date.max.year:
        return dates.periods(clause, date(today.year + 1, today.month, 1))[0].first
    return None  # The date is that of something else in the clause.
