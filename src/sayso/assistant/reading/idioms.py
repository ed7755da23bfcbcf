"""Roundabout ways to say something, put into the plain words that the readers know."""

from sayso.assistant.reading.comparisons import ORDER
from sayso.assistant.reading.words import Wordings, reworded

_AMOUNT = r"[£$€¥]?<NUM>"
_WORD = r"(?:<VQ>|(?-i:\b[A-Z]{2,}\b))"

_PLAINLY: Wordings = {
    # Amounts
    rf"({ORDER}|\bis|\bof|\bto|\bat) (?:minus|negative) (?=\d)": r"\1 -",
    r"(?:零下|负)(?=\d)": "-",
    r"(<NUM>) ?(?:p|pence|cents?|便士|美分)(?![a-z])": lambda found: f"${float(found[1]) / 100:g}",
    r"(<NUM>)[毛角]钱?": lambda found: f"{float(found[1]) / 10:g}元",
    r"\b(?:a|one) (pound|dollar|euro|quid)\b": r"1 \1",
    r"(?<=\d) ?per ?cent\b": "%",
    r"\b(?:a single|just one|exactly one) (<N>)": r"\1 is 1",
    r"(<NUM>)-(<N>)": r"\2 is \1",
    # Comparisons
    r"\b(?:0 or negative|negative or 0)\b": "at most 0",
    r"\b(?:0 or positive|positive or 0)\b": "at least 0",
    r"\b(?:search|look (?:in|through)) (?:the )?(?:<K> )?(<K>)(?: column)? for\b": r"\1 contains",
    rf"\b(?:north of|upwards of|bigger than|better than|(?:breach|surpass|pass)(?:es|ed)?) (?={_AMOUNT})": "over ",
    rf"\b(?:south of|short of|shy of|lower down than) (?={_AMOUNT})": "under ",
    rf"\b(?:capped at|no higher than|within) (?={_AMOUNT}(?! (?:sec|min|hour|day)))": "at most ",
    rf"\b(?:(?:add|sum)(?:s|ed|ing)?(?: up)? to|totals?|totall?(?:ed|ing)) (?={ORDER})": "total is ",
    rf"\b(?:c[oa]m(?:es?|ing)|amount(?:s|ed|ing)?|runs?|works? out) (?:to|at) (?={ORDER})": "is ",
    r"\bmost (?:negative|small|low|little)\b": "lowest",
    r"\bmore (?:big|high|large|great) than\b": "over",
    r"\bmore (?:small|low|little) than\b": "under",
    r"(?:\bfrom )?(?:<D> )?(<T>) ?(?:(?:and|or) (?:later|after)\b(?! <T>| th)|onwards?)": r"since \1",
    r"(<T>) ?(?:and|or) (?:earlier|before)\b(?! <T>)": r"until \1",
    r"(<T>) ?[及或][之以]后": r"\1起",
    r"(<T>) ?[及或][之以]前": r"until \1",
    r"\b(?:every|each) (?=<K> (?:but|except|other than|apart from) )": "any ",
    r"\bhourly (?=<N>)": "",
    rf"(?:either )?({_WORD}) or ({_WORD})( in (?:the|their|its) <K>)": r"\1\3 or \2\3",
    rf"(<K> (?:contains|includes|mentions|(?:starts|begins|ends) with) )(?:either )?({_WORD}) or ({_WORD})": (
        r"\1\2 or \1\3"
    ),
    # Orders and duplicates
    r",? (?:and|then) within each <K>,? (?:go )?(?=by |from |sort |order )": ", then ",
    r"\b(?:start|beginn?)ing (?:with|from) the (most \w+|\w{3,}est)\b": r"\1 first",
    r"\bno (<K>) (?:should|may|must) (?:appear|occur|be listed) (?:twice|more than once)": r"remove duplicate \1",
    r"(?<!^) before (?=(?:totall?|summ|count|averag|group|sort|add|calculat|rank)ing )": ", then ",
    r"这\d个(?=<K>)": "",
    # Blanks
    r"\b(?:nobody|no[- ]one|\w+ (?:forgot|failed) to|\w+ (?:did|has|have) not|\w+ never) (?:has |had )?"
    r"(?:fill|enter|record|put|typ|wr[io]t)\w*(?: in| out| down)? (?:the |an? )?(<C>)": r"\1 is empty",
    r"(<C>) (?:(?:is|was|has|had) )?(?:not|never) (?:been )?"
    r"(?:entered|recorded|given|provided|filled(?: in| out)?)\b": r"\1 is empty",
    r"(<C>)[那这]?一?[栏列项格]?(?:没有?|未)(?:填写?|写)": r"\1为空",
    # Figures
    r"去个重|去一?下重": "去重",
    r"\bshows? up (?=on |in )": "appear ",
    r"(<K>)的?去重数": r"多少个不同的\1",
    r"(?:(?<=这)|(?<=<C>))\d(?=[列栏])|是哪\d个|这?\d个(?:维度|字段)": "",
    r"(?<!not )\b(?:should|must|will) count(?: towards? \w+)?(?=$|[,.;])": "",
    r"(<C>) (?=(?:<C> )*<C> and <C>)": r"\1, ",
    r"\b(?:best|top|highest)[- ](?:earning|grossing)\b": "highest revenue",
    r"\b(?:worst|lowest)[- ](?:earning|grossing)\b": "lowest revenue",
    r"(?<=[,(] )(<N>) by (<N>)|(?<=\()(<N>) by (<N>)": lambda found: " times ".join(filter(None, found.groups())),
    r"(?:\bno\.|#) of\b": "number of",
    r"\bminus (?=<N>)(?<!<N> minus )(?<!\d minus )|\bnegative-(?=<N>)": "negative ",
    rf"(?:行|记录|订单)数({ORDER}) ?(<NUM>)": r"\1\2行",
    r"(<NUM>[个件]?)或更([多少])": lambda found: found[1] + ("以上" if found[2] == "多" else "以下"),
    r"(?<=[过于到])了(?= ?\d)": "",
    r"逾(?=\d)": "超过",
    r"不一样的": "不同的",
    r"\bat (\d[\d:]* ?(?:[ap]m)?) or (later|after|earlier|before)\b": lambda found: (
        f"from {found[1]}" if found[2] in ("later", "after") else f"before {found[1]}"
    ),
    r"哪几[种类]?": "哪些",
    r"\band the (?=(?:high|low|larg|small|bigg|great)est|m..imum)": "and ",
    r"(最[大高小低])值": r"\1",
    r"以(<K>)为(?:单位|维度)": r"按\1",
    # Words that look like a request and make none
    r"\b(?:going by|judging by|based on|using) (?:the )?<D>|\b\d (?=figures|columns|numbers|things)": "",
    r"\(包?含[^)]*\)|\bon a scale (?:of|from) 0 to 100\b|\bin (?:a single|1|one) row\b": "",
    r"\b(?:side by side|(?:line|row) by (?:line|row)|by (?:the way|hand|e-?mail|chance|itself|themselves))\b": "",
    r"\b(?:net of|(?<!not )including) (?:the )?returns\b|\breturns (?:included|and all)\b": "",
    r"(?<!不)(?<!不包)(?:包?含|包括|算上)退货|退货也算\w*": "",
    r"(?<=[,。?;])[^,。?;]*也算(?:上|在内)?(?=[,。;]|$)|\bwhen you (?:have|get) a \w+|\bwhen you can\b": "",
    r"\bmore than (?:anything|ever|usual)\b": "",
    r"\bi mean\b|\bmost (?:grateful|kind|helpful|welcome)\b|\b(?:left|kept|shown as) negative\b": "",
}


def plainly(text: str) -> str:
    """For text whose columns are marked and whose numbers are digits."""
    return reworded(text, _PLAINLY)
