"""The measures of quality, each from 0 to 1 for one question."""

import math
from collections.abc import Mapping, Sequence

import knarr
from benchmarks.recall.sets import Question


def recall_at_10(question: Question, hits: Sequence[knarr.Hit]) -> float:
    return len({hit.message_id for hit in hits[:10]} & set(question.relevant)) / len(question.relevant)


def all_at_5(question: Question, hits: Sequence[knarr.Hit]) -> float:
    sessions = list(dict.fromkeys(hit.session_id for hit in hits if hit.session_id))
    return float(set(question.sessions) <= set(sessions[:5]))


def newer_first(question: Question, hits: Sequence[knarr.Hit]) -> float:
    """For a fact that changed: the first of its evidence to be found is from the last session that has any."""
    evidence = [hit for hit in hits if hit.message_id in question.relevant]
    return float(bool(evidence) and evidence[0].session_id == question.last_session)


def ndcg_at_10(question: Question, hits: Sequence[knarr.Hit]) -> float:
    def discounted(gains: Sequence[float]) -> float:
        return sum(gain / math.log2(rank + 2) for rank, gain in enumerate(gains[:10]))

    found = [question.relevant.get(hit.uri, 0) for hit in hits]
    return discounted(found) / discounted(sorted(question.relevant.values(), reverse=True))


def evidence_in_context(question: Question, rendered: str, messages: Mapping[str, str]) -> float:
    return sum(messages[id] in rendered for id in question.relevant) / len(question.relevant)
