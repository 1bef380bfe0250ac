"""Spends a budget of tokens where it buys the most evidence."""

from collections import Counter
from collections.abc import Mapping, Sequence

from knarr.context import pieces, rendering
from knarr.context.pieces import Depth, Piece
from knarr.store import Transaction
from knarr.tokens import count_tokens

# The share of the budget that one piece may take while others are still waiting.
LARGEST_SHARE = 0.4
# Pieces are taken by worth / tokens ** this. At 1 a budget fills with scraps, and at 0 with the first long text.
THRIFT = 0.5
WRAPPER_TOKENS = count_tokens(rendering.OPENING + rendering.CLOSING)


class Budget:
    """The pieces chosen so far, and the room that is left."""

    def __init__(self, max_tokens: int, quotas: Mapping[str, int]) -> None:
        self.room = max_tokens - WRAPPER_TOKENS
        self.chosen: dict[int, Piece] = {}
        self._quotas = quotas
        self._taken: Counter[str] = Counter()
        self._headed: set[tuple[int, str]] = set()

    def take(self, piece: Piece, most_tokens: int | None = None) -> bool:
        """Take the piece if it fits or, given `most_tokens`, as much of it as fits in those."""
        found = piece.found
        if found.id in self.chosen or self._taken[piece.category] >= self._quotas.get(piece.category, 10**6):
            return False
        needs_header = found.message and (found.node, found.day) not in self._headed
        header = count_tokens(rendering.shared_header(found)) if needs_header else 0
        room = min(self.room, most_tokens or self.room) - header
        depth: Depth | None = piece.depth
        if piece.depth.tokens > room:
            depth = pieces.shortened(found, piece.depth, room) if most_tokens else None
        if depth is None:
            return False
        piece.depth = depth
        self.room -= depth.tokens + header
        self.chosen[found.id] = piece
        self._taken[piece.category] += 1
        self._headed.add((found.node, found.day))
        return True

    def deepen(self, piece: Piece, depth: Depth | None) -> None:
        if depth:
            self.room -= depth.tokens - piece.depth.tokens
            piece.depth = depth


def pack(
    tx: Transaction, candidates: Sequence[Piece], max_tokens: int, quotas: Mapping[str, int], deepen: bool
) -> list[Piece]:
    """`candidates` come best first, and so does the result."""
    budget = Budget(max_tokens, quotas)
    # The best of each category goes in first: a prompt needs the rule and the skill more than a fifth file.
    leaders = list({piece.category: piece for piece in reversed(candidates)}.values())
    leaders.sort(key=lambda piece: -piece.worth)
    share = max(int(max_tokens * LARGEST_SHARE), 96) if len(leaders) > 1 else max_tokens
    for piece in leaders:
        if budget.take(piece, share) and deepen and piece.category in ("skills", "messages"):
            budget.deepen(piece, pieces.full(tx, piece.found, min(share, budget.room + piece.depth.tokens)))

    for piece in sorted(candidates, key=lambda piece: -piece.worth / piece.depth.tokens**THRIFT):
        budget.take(piece)

    chosen = [piece for piece in candidates if piece.found.id in budget.chosen]
    for piece in chosen if deepen else ():
        if piece.depth.detail != "full":
            budget.deepen(piece, pieces.full(tx, piece.found, min(share, budget.room + piece.depth.tokens)))
    return chosen
