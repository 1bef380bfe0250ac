"""What the wording of a question says about the answer that it wants, in English and Chinese."""

import re

from knarr.index.analysis import UNSPACED, vocabulary, words

FUNCTION_WORDS = vocabulary("""
    a about after all also am an and any are as at be because been before being both but by can could d did didn do does
    doesn doing don during each for from had has have having he her here hers him his how i if in into is isn it its
    just ll m may me might my of on or our re s shall she should so some such t than that the their them then there
    these they this those to too us ve very was wasn we were what when where which while who whom whose why will with
    would you your 的 了 是 吗 呢 吧 啊 在 和 我 你 他 她 它 们 这 那 哪 什 么 怎 谁 个 有
""")
_PARTICLES = re.compile(
    r"是?(?:为?什么(?:时候|地方)?|怎[么样]样?|如何|[在有]?哪[些个里儿]?|多少|谁)|[我你他她]们|请问|[的吗呢]"
)

# Common words of the larger languages in Latin letters that are no English words.
_OTHER_LANGUAGES = vocabulary("""
    der das und ist wie wer wo wann welche nicht ein eine von wurde werden sind
    le les des est une quel quelle qui que dans pour du sont
    el los las cual como cuando donde una por para del fue quien
    che della sono quale il qual foi uma nao quem het een wat niet hoe
""")

_PLEASANTRIES = re.compile(
    r"""\b(?:
      (?:good|great|nice|lovely)\ (?:morning|afternoon|evening|night|day|weekend|one|job|work|stuff|idea|point|to\ know)
      |how(?:'?s|\ is|\ was|\ are|\ have)\ (?:it|you|your\ \w+|things|everything|life)(?:\ been)?(?:\ (?:going|doing))?
      |what'?s\ (?:up|new)|(?:see|talk\ to|catch)\ (?:you|ya)|(?:nice|pleased|good)\ to\ (?:meet|see)|take\ care
      |(?:sounds?|looks?)\ (?:good|great|fine|right)|makes?\ sense|got\ it|no\ (?:problem|worries)|never\ ?mind|i\ see
      |go\ (?:ahead|for\ it)|well\ done|that\ work(?:s|ed)|(?:your|the)\ help|who\ are\ you|long\ time\ no\ see
      |h+i+|hello|hey+|yo|howdy|greetings|thanks?|thx|ty|cheers|appreciated?|welcome|please|sorry|oops
      |ok(?:ay)?|k|yes|yeah|yep|yup|no|nope|nah|sure|alright|right|fine|good|great|cool|nice|awesome|perfect|amazing
      |excellent|wonderful|brilliant|helpful|exactly|agreed|wow|lol|(?:ha)+h?|h+m+|oh|ah|lgtm|bye|goodbye|later|soon
      |my\ (?:bad|mistake)|so\ far|(?:give\ me|wait|one|just)\ (?:a\ )?(?:sec(?:ond)?|minute|moment)|(?:hold|hang)\ on
      |much|lot|really|again|today|tomorrow|now|everyone|friend|mate|buddy|hope|well|best|done
    )\b
    |[你您]好|早上好|早安|晚上好|下午好|晚安|谢谢|多谢|感谢|辛苦|好的|好吧|可以|没问题|没关系|不客气|再见|拜拜|回头见|明天见
    |帮[助忙]|[今昨]天|过得|明白|知道了|收到|不错|太棒|太好|很好|非常|最近|怎么样|在吗|[哈嗯哦嗨喂行好对呀啦]+""",
    re.IGNORECASE | re.VERBOSE,
)
_LONGEST_SMALL_TALK = 160


def _cue(pattern: str) -> re.Pattern[str]:
    return re.compile(pattern, re.IGNORECASE | re.VERBOSE)


WANTS_TIME = _cue(r"""
    ^\W*when\b | \bhow\ long\b | \b(?:what|which)\ (?:year|month|week|day|date|time)\b
    | \bhow\ many\ (?:days|weeks|months|years)\b | 什么时候 | 何时 | 多久 | 哪一?[天年] | 几[月号点]
""")
WANTS_NUMBER = _cue(r"\bhow\ (?:many|much|long|old|often|far)\b | \btotal\b | 多少 | 几[个次岁]")
WANTS_SEVERAL = _cue(r"""
    \b(?:how\ many|total|all\ (?:the|of|my)|altogether|both|each|list|order\ of|between|compared?|first|or)\b
    | 哪些 | 所有 | [一总]共 | 分别
""")
ABOUT_THE_PAST = _cue(r"""
    \b(?:before|previous(?:ly)?|former(?:ly)?|used\ to|at\ first|first|originally|initially|earlier|back\ then)\b
    | ^\W*(?:\w+\ ){0,3}(?:did|was|were)\b | 以前 | 之前 | 原来 | 最初 | 当时
""")
ABOUT_THE_ASSISTANT = _cue(r"""
    \byou\ (?:\w+ed|said|told|gave|wrote|made|showed|found)\b | \b(?:did|do)\ you\ (?:say|recommend|suggest|mention)
    | \bour\ (?:previous|last|earlier)\b | \bwe\ (?:discussed|talked) | 你(?:之前|上次|说过|推荐|建议|提到)
""")
ABOUT_THE_USER = _cue(r"""
    ^(?!\W*(?:how|where|what)\ (?:do|can|should|would)\ i\ (?!(?:usually|currently|now|live|work|like|have|keep)\b))
    .*?(?:\b(?:i|my)\b|我(?!们))
""")
RESUMES = _cue(r"""
    (?:^\W*|[.,;!]\ )
    (?:(?:ok|okay|so|now|please|let'?s|(?:can|could|shall)\ (?:we|you)|i\ want\ to|i'd\ like\ to),?\ ){0,3}
    (?:carry\ on|continue|resume|keep\ (?:going|working)|finish\ (?:up|off|that|what)|pick\ (?:\w+\ )?up
      |(?:get\ )?back\ to(?=\ (?:the|that|this|it|our|my|work|what|where|yesterday)\b))\b
    (?!\ (?:statement|keyword|loop))
    | \bwhere\ (?:were\ we|was\ i|(?:did\ )?(?:we|i|you)\ (?:stop|stopped|leave\ off|left\ off|get\ to))\b
    | \bwhat\ (?:were\ we|was\ i)\ (?:doing|working\ on)\b | ^\W*what'?s\ (?:next|left)\b
    | \bwhat\ did\ we\ (?:do|work\ on|get\ done)\b(?!\ (?:about|for|to|with)\b)
    | (?:^|[，。]|我们|咱们|请)(?:继续|接着) | [做说]到哪
""")
POINTS_BACK = _cue(r"""
    \b(?:it|that|those|them|this|these|(?<!is\ )(?<!are\ )there(?!'s|\ is|\ are)
      |he|she|they|him|her|his|its|their|same|again|the\ other)\b
    | ^\W*(?:and|but|also|what\ about|how\ about)\b | [那这它他她] | 刚才 | 上面
""")
ABOUT_TESTS = vocabulary("test spec fixture mock pytest unittest 测")
ABOUT_CHANGES = vocabulary("change changelog release version history new fixed added removed deprecated upgrade 版本")
SIDE_FOLDERS = vocabulary("test spec fixture testdata example vendor generated dist benchmark")


def without_particles(text: str) -> str:
    """Bigrams that reach into a Chinese question word are in no answer, and would count as words that it lacks."""
    return text if text.isascii() else _PARTICLES.sub(" ", text)


def content_words(text: str) -> list[str]:
    return [word for word in words(without_particles(text)) if word not in FUNCTION_WORDS]


def is_small_talk(text: str) -> bool:
    """Nothing is left of it but pleasantries and function words."""
    if len(text) > _LONGEST_SMALL_TALK or RESUMES.search(text):
        return False
    rest = content_words(_PLEASANTRIES.sub(" ", text.replace("’", "'")))
    return all(UNSPACED.match(word) and set(word) <= FUNCTION_WORDS for word in rest)


def is_another_language(all_words: list[str]) -> bool:
    return sum(word in _OTHER_LANGUAGES for word in all_words) > sum(word in FUNCTION_WORDS for word in all_words)
