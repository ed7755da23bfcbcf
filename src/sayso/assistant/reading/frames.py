"""Sentences built in an unusual way, put into the frames that are cut into clauses: "if A, do B, otherwise do C"."""

from sayso.assistant.reading.words import Wordings, reworded

# Every span is bounded, or a long request would take minutes to search.
_USUALLY: Wordings = {
    # Words that ask for nothing
    r"\b(?:when|once) both (?:are|have) (?:arrived|back|done|in|finished|ready),|\b(?:for )?to save "
    r"(?:time|effort|money)\b": "",
    r"\b(?:would|could|will) you be so (?:kind|good) as to\b|,? if you(?: would| could| can| please|'d)"
    r"(?: be so \w+)?(?= ?[.,;?!]|$)": "",
    # What is read, and where it is sent
    r", as (?:reported|given|shown|returned) (?:by|at|in) (<U>),": r" at \1",
    r"\bsend (<U>) ((?:one|an?|the) [^,.]{1,99})": r"send \2 to \1",
    r"(?:^|(?<=[.;] ))to (<U>),? (?:please )?((?:post|send|forward|push|submit) .{0,99}?)(?= - |[.,;]|$)": r"\2 to \1",
    r"(?<=, )to (?=post|send)": "",
    r"\b(?:after|once you have) (fetch|gett?|read|download|pull)(?:ing|ed)? ([^,.]{0,99}?<U>),? ": r"fetch \2, ",
    # Steps for a model
    r"(?<=[,。])(?:总结|翻译|概括|提取|写|取|拉)[完好]了?[之以]?后?": "",
    r"\b(?:have|let|ask|get|could|can) (?:the |an )?AI (?:to )?(?:read|fetch|check|look at) (<U>) +and ": (
        r"fetch \1, have the AI "
    ),
    r"\b(?:i|we) (?:need|want) (the [^.]{1,99}?) (?:pulled|extracted|taken|lifted)(?: out)? (?:from|of) ": (
        r"extract \1 from "
    ),
    r"(?<=\bAI )sum up\b": "summarise",
    # Order and pace
    r"\bonly then (?:should|may|can|must|is|does)\b": "then",
    r"(\d ?(?:sec|min|hour)\w*) before (?:you |we )?(post|send|submit)(?:t?ing)?\b": r"\1, then \2",
    r"\bone after (?:an|the )other\b": "one at a time",
    r"(?<=post|send), (one by one|one at a time|separately|individually),": r" \1",
    # Conditions
    r"(?:^|(?<=[.!:,] ))(?:(?:does|do|did|is|are|has|have) )?([^.?!:,]{0,99}(?:<UQ>|\d(?:\.\d)?"
    r"|\bthere\b)[^.?!:,]{0,99})\? "
    r"(?:if (?:so|yes|it (?:is|does|has)|they (?:are|do))|then|in that case)\b,? ?": r"if \1, ",
    r"(?:^|(?<=[.,:;] ))(approved|rejected|true|false|<NUM>|<Q>) ?(?:means|-+>|=>|→) ?(?:we |you )?": r"if it is \1, ",
    r"(?:看 ?)?([a-z_]{1,99}) ?(?:是|为|等于) ?([\w.-]+|<Q>) ?就(.{1,99}?)[ ,]*不(?:是|为|等于) ?\2 ?就": (
        r",如果\1是\2,\3,否则"
    ),
    r"(?<=[,。;])([a-z_]{1,99} ?不?(?:是|为|等于) ?(?:[\w.-]+|<Q>)) ?(?:时|就|则)": r"如果\1,",
    r"\b(post|send)((?: it)? to <U>) (if [^,.]{1,99}?),? (?:or|and) to (<U>) (if [^,.]{1,99})": (
        r"\3, \1\2. \5, \1 to \4"
    ),
    r"只有([^,。;]{0,99}?(?:\d|[是为])[^,。;]{0,99}?)时?才(?=[^,。;]{0,99}<U>)": r"如果\1,",
    r"\bin (?:that|which) case\b": "if so,",
    r"\b(?:do not|never) ((?:post|send|notify|call|alert)\b[^.,;]{0,99}) (?:if|when)\b": r"\1 unless",
    r",(?=或者|并且|而且)": "",
    r"\band, where\b(?=[^,]{0,99},)": ", if",
    r" should (?:the workflow|it|you|we) (?=post|send|call)": ", ",
    r"(?:^|(?<=[.:,;] ))([^.:,;]{0,99}<NUM>[\w ]{0,24}?) (?:means|triggers|calls for) (?=an? POST)": r"if \1, send ",
    r" (?:to|and) (?:see|check|find out) (?:if|whether)\b": ", if",
    r"\b(?:check|see|test) (?:if|whether) (?=.{0,99}\bif (?:so|it is|it does|yes)\b)": "if ",
    r"[.;,]? (?:and,? )?if (?:so|it is|it does|yes)(?=,| then| post| send)": ",",
    r"(?:看看?|检查|判断)一?下?([^,。;]{0,99}?)是(?:不是|否[是为]?)"
    r"([^,。;?]{0,99})[,。;?] ?(?:如果)?是(?:的话)?,?": r"如果\1是\2,",
    # Otherwise
    r",? (?:and|or) (?:post (?:it )?)?to (<U>) (?:otherwise|if not|if it(?: is|'s| does) not)(?=[.;]|$)": (
        r", otherwise post to \1"
    ),
    r"(?<=[,.;] )if not(?= do nothing)|\bif it(?: is|'s| does) not(?=,)": "otherwise",
    r"\banything (?:lower|higher|less|more|else) (?:means|gets) (?=an? POST)": "otherwise send ",
    r"除非([^,。;]{0,99}),否则": r"unless \1,",
}


def in_usual_frames(text: str) -> str:
    return reworded(text, _USUALLY)
