"""knarr with parts of its ranking switched off, by changing the table of weights for a while."""

from collections.abc import Collection, Iterator
from contextlib import ExitStack, contextmanager
from unittest.mock import patch

from knarr.search import evidence, ranking, signals

_TABLES = (signals.FOR_ALL, signals.FOR_FILES, signals.FOR_MESSAGES)
SIGNALS = (*(signal.__name__ for table in _TABLES for signal in table), "diversity", "latest_word")
BASELINES = {"BM25 alone": set(SIGNALS) - {"words"}, "vectors alone": set(SIGNALS) - {"meaning"}}
ABLATIONS = {f"without {name.replace('_', ' ')}": {name} for name in SIGNALS}


@contextmanager
def without(names: Collection[str]) -> Iterator[None]:
    with ExitStack() as patches:
        for table in _TABLES:
            patches.enter_context(patch.dict(table, {signal: 0 for signal in table if signal.__name__ in names}))
        if "diversity" in names:
            patches.enter_context(patch.object(ranking, "REPEAT_COST", 0))
        if "latest_word" in names:
            patches.enter_context(patch.object(ranking, "LATEST_MARGIN", 0))
        if "meaning" in names:  # or it would come back in, as the stand-in for words in code
            patches.enter_context(patch.object(evidence, "CODE_WORD_DOUBT", 0))
        yield
