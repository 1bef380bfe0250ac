"""What a caller asks of a context, beyond the question."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from knarr import checks
from knarr.context.pieces import CATEGORIES, DETAILS
from knarr.errors import Invalid
from knarr.uri import Uri

MOST_EXCLUDED = 200
USUAL_BULLETS = 6
# How much more a category is worth, for a purpose. Nothing is ruled out.
PURPOSES = {
    "chat": {"messages": 2.0, "events": 2.0, "entities": 2.0, "profile": 2.0, "resources": 0.5, "skills": 0.5},
    "coding": {"resources": 2.0, "skills": 2.0, "experiences": 2.0, "preferences": 2.0, "messages": 0.5, "events": 0.5},
}


@dataclass(frozen=True, slots=True)
class Options:
    max_tokens: int
    emphasis: Mapping[str, float]
    quotas: Mapping[str, int]
    details: Mapping[str, str]
    excluded: tuple[Uri, ...]
    dedup_turns: int
    bullets: int

    @classmethod
    def checked(
        cls,
        max_tokens: int,
        *,
        purpose: str | None,
        quotas: Mapping[str, int] | None,
        detail: str | Mapping[str, str],
        excluded: Iterable[Uri],
        dedup_turns: int,
        rewrite: int,
    ) -> "Options":
        details = dict.fromkeys(CATEGORIES, detail) if isinstance(detail, str) else _by_category("detail", detail)
        excluded = tuple(excluded)
        if len(excluded) > MOST_EXCLUDED:
            raise Invalid(f"exclude_uris has {len(excluded):,} addresses, and the limit is {MOST_EXCLUDED}.")
        return cls(
            max_tokens=checks.number("max_tokens", max_tokens, 64, 32_000),
            emphasis={} if purpose is None else PURPOSES[checks.choice("purpose", purpose, PURPOSES)],
            quotas={name: checks.number("A quota", most, 0) for name, most in _by_category("quotas", quotas).items()},
            details={name: checks.choice("detail", each, DETAILS) for name, each in details.items()},
            excluded=excluded,
            dedup_turns=checks.number("dedup_turns", dedup_turns, 0, 100),
            bullets=USUAL_BULLETS * rewrite if isinstance(rewrite, bool) else checks.number("rewrite", rewrite, 1, 20),
        )


def _by_category(name: str, values: object) -> dict[str, object]:
    if values is not None and not isinstance(values, Mapping):
        raise Invalid(f"{name} must map categories to values, not be {values!r}.")
    return {checks.choice(f"A category in {name}", key, CATEGORIES): value for key, value in (values or {}).items()}
