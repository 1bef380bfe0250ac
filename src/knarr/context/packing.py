"""Spends a budget of tokens where it buys the most evidence."""

from collections import Counter
from collections.abc import Mapping, Sequence

from knarr.context import pieces, rendering
from knarr.context.options import Options
from knarr.context.pieces import Depth, Piece
from knarr.store import Transaction
from knarr.tokens import count_tokens

# The share of the budget that one piece may take while others are waiting.
LARGEST_SHARE = 0.4
SMALLEST_SHARE_TOKENS = 96
# Pieces are taken by worth / tokens ** this. At 1 a budget fills with scraps, and at 0 with the first long text.
THRIFT = 0.7
# Room that is left over goes to showing the best few whole.
DEEPENED = 3
WRAPPER_TOKENS = count_tokens(rendering.OPENING + rendering.CLOSING)


class _Budget:
    """The pieces chosen so far, and the room that is left."""

    def __init__(self, tx: Transaction, max_tokens: int, quotas: Mapping[str, int]) -> None:
        self.room = max_tokens - WRAPPER_TOKENS
        self.chosen: dict[int, Piece] = {}
        self._tx, self._quotas = tx, quotas
        self._taken: Counter[str] = Counter()
        self._headed: set[tuple[int, str]] = set()
        self._of_file: dict[int, list[Piece]] = {}

    def refusal(self, piece: Piece) -> str | None:
        others = self._of_file.get(piece.found.node)
        if others and (others[0].depth.lines is None or piece.depth.lines is None):
            return "duplicate"  # one of them stands for the whole file
        return "quota" if self._taken[piece.category] >= self._quotas.get(piece.category, 2**53) else None

    def take(self, piece: Piece, most_tokens: int | None = None) -> bool:
        """Take the piece if it fits or, given `most_tokens`, as much of it as fits in those."""
        found = piece.found
        if found.id in self.chosen or (most_tokens is None and piece.depth.tokens > self.room) or self.refusal(piece):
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
        if found.message:
            self._headed.add((found.node, found.day))
        else:
            self._of_file.setdefault(found.node, []).append(piece)
        return True

    def deepen(self, piece: Piece, most_tokens: int) -> None:
        """Show all of the piece's file or message, in place of its passages, if there is room."""
        if not piece.may_deepen or piece.depth.detail == "full" or piece.found.id not in self.chosen:
            return
        parts = [piece] if piece.found.message else self._of_file[piece.found.node]
        freed = sum(part.depth.tokens for part in parts)
        if whole := pieces.full(self._tx, piece.found, min(most_tokens, self.room + freed)):
            self.room += freed - whole.tokens
            for part in parts:
                del self.chosen[part.found.id]
            piece.depth, self.chosen[piece.found.id], parts[:] = whole, piece, [piece]


def pack(tx: Transaction, candidates: Sequence[Piece], options: Options, left_out: Counter[str]) -> list[Piece]:
    """`candidates` come best first, and so does the result."""
    budget = _Budget(tx, options.max_tokens, options.quotas)
    # The best of each category goes in first: a prompt needs the rule and the skill more than a fifth file.
    leaders = {piece.category: piece for piece in reversed(candidates)}.values()
    share = max(int(options.max_tokens * LARGEST_SHARE), SMALLEST_SHARE_TOKENS)
    for piece in sorted(leaders, key=lambda piece: -piece.worth):
        budget.take(piece, share if len(leaders) > 1 else options.max_tokens)
    for piece in leaders:
        if piece.category in ("skills", "messages"):  # half of the steps, or of an answer, is of little use
            budget.deepen(piece, share)

    for piece in sorted(candidates, key=lambda piece: -piece.worth / piece.depth.tokens**THRIFT):
        budget.take(piece)
    for piece in candidates[:DEEPENED]:
        budget.deepen(piece, share)

    left_out.update(budget.refusal(piece) or "budget" for piece in candidates if piece.found.id not in budget.chosen)
    return [piece for piece in candidates if piece.found.id in budget.chosen]
