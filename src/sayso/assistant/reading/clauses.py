"""Cuts a request into clauses, and puts them in the order in which they happen."""

from dataclasses import dataclass

from sayso.assistant.reading.frames import in_usual_frames
from sayso.assistant.reading.verbs import CLEARANCE, SIGNS_OFF
from sayso.assistant.reading.words import has, rx

VERBS = (
    r"(?:add|alert|append|archive|ask|average|break|calculate|call|chart|check|classify|click|compare|compute|convert"
    r"|count|create|decide|dedupe|delete|download|draft|draw|drop|e-?mail|enter|exclude|export|extract|fetch"
    r"|fill|filter"
    r"|find|forward|generate|get|give|go|grab|group|hand|have|hit|ignore|inform|keep|leave|let|list|load|log|look|loop"
    r"|make|merge|message|multiply|notify|open|order|output|pass|patch|pause|pick|ping|plot|post|press"
    r"|produce|pull|push"
    r"|put|rank|read|register|remove|report|request|require|retrieve|return|route|run|save|search|select|send|show|sign"
    r"|skip|sort|store|submit|sum|summari[sz]e|sync|take|tell|total|translate|trigger|turn|type|upload|use|wait|warn"
    r"|work|write)\b"
)
APPROVAL = (
    r"\b(?:approv\w+|sign(?:s|ed)?[- ](?:it |them |this )?off|sign-?off|go-ahead|green light|authori[sz]\w+|permission"
    r"|thumbs[- ]up|blessing|okay(?:s|ed)?|ok's|oks|(?:to|an?|'s) ok\b|agree[sd]?|confirm(?:s|ed|ation)?"
    r"|(?:to|for) review|reviews (?:it|them|the)"
    r"|says? yes|consent)\b"
    rf"|{CLEARANCE}|{SIGNS_OFF}|同意|确认"
)
IF = (
    r"(?:(?:and|but|only|then) )*(?:if|when(?:ever)?|in case|in the event(?: that)?|provided(?: that)?|as long as"
    r"|should(?= the| it| \w+ (?:be|exceed|fall|drop|rise|equal|reach)\b)"
    r"|unless)\b|(?:如果|若是?|假如|要是|一旦|当(?![天日月前]))"
)
ELSE = (
    r"(?:(?:and|but|or) )?(?:otherwise|else|if not(?= *$| "
    + VERBS
    + r")|for (?:the rest|anything else)|(?:every|any)thing else|the rest"
    r"|in (?:all|any|every|the) (?:other|contrary|opposite) cases?|failing that)\b|否则|不然(?:的话)?|其余的?|其他的"
    r"|(?:没有?|不)(?:超过|到|达到|够|是)(?:的话|$)"
)

_SENTENCE = r"(?<!\bi\.e)(?<!\be\.g)(?<!\bno)[.!?](?=\s|$)|[。\n;]|[!?](?=[一-鿿])"
_EXPLAINS = r"(?:which|whose|where|that is|i\.e\.|meaning|namely|也就是|即)"
_JOINT = (
    rf",(?! ?{_EXPLAINS})|:(?= ?(?:{VERBS}|{IF}|for each))"
    r"| (?=(?:and )?(?:then|otherwise|afterwards|finally|after that)\b)"
    rf"| (?=else {VERBS})"
    rf"| (?=(?:and|but) (?:(?:also|only|just|first|please) )?(?:{VERBS}(?! of\b)|if\b"
    r"|(?:when|whenever|unless|once|should)\b|for each\b|for every\b))"
    r"| (?=and (?:\S+ ){1,3}to <U>)|(?=然后|接着|最后(?!一|\d)|否则|并(?!且|行)(?<!合并))"
    r"|(?<![就])(?=再(?!次))|(?<=[^,])(?=就|则(?<![否规]则))"
)
_LISTS = (
    r"\b(?:extract|(?:pull|pick)\w* out|classif\w+|categori[sz]\w+|whether|fields|(?:sort|route) .* into"
    r"|(?:find|get|grab|capture|lift|note|identify|pull|pick) the|take only)\b|提取|抽取|分[为成]"
)
_LEAD = (
    r"^(?:[ ,]|(?:and|then|also|please|next|first(?= "
    + VERBS
    + r")|now|after that|just(?= "
    + VERBS
    + (
        r")|so|can you|could you|i want(?: you)? to|i need you to|i'd like(?: you)? to)\b|然后|接着|并且?|再|就|则"
        r"|先|请(?!求)|帮我|麻烦)+"
    )
)


@dataclass
class Clause:
    text: str
    sentence: int
    # It began with a word such as "then", so it comes after a list of things done side by side.
    follows: bool = False


def as_commands(text: str) -> str:
    """ "A workflow that fetches it and asks me" says the same as "fetch it and ask me"."""
    if not has(r"\b(?:workflow|automation|something|job|flow) (?:that|which) \w+s\b", text):
        return text
    stem = VERBS.removesuffix(r"\b")
    return rx(rf"(\b(?:that|which|and|then)|,) ({stem})e?s\b").sub(r"\1 \2", text)


def split(text: str) -> list[Clause]:
    clauses = []
    for count, sentence in enumerate(rx(_SENTENCE).split(in_usual_frames(text))):
        pieces = _in_order(_pieces(sentence))
        for piece in pieces:
            if words := rx(_LEAD).sub("", piece).strip(" ,:"):
                clauses.append(Clause(words, count, has(r"^\W*(?:(?:and )?then|after that|然后|接着|再)", piece)))
    return clauses


def _pieces(sentence: str) -> list[str]:
    pieces: list[str] = []
    start = 0
    for joint in [*rx(_JOINT).finditer(sentence), None]:
        piece = sentence[start : joint.start() if joint else None]
        if pieces and piece.strip() and _continues(pieces[-1], piece, sentence[start - 1]):
            pieces[-1] += sentence[start - 1] + piece
        elif piece.strip():
            pieces.append(piece)
        start = joint.end() if joint else 0
    return pieces


def _continues(before: str, piece: str, joint: str) -> bool:
    """Whether the piece is one more entry of a list, such as "France, Spain and Italy"."""
    if joint not in ", ":
        return False
    if has(r"\b(?:sum|total|average|count|minimum|maximum)$", before) and has(
        r"^ ?(?:and )?(?:total|average|count|sum|m)", piece
    ):
        return True
    if joint == " ":
        is_noun = has(r"^and (?:total|order|e-?mail|count|report|request|type|return|sign|post ?code|sum)\b", piece)
        if is_noun and has(_LISTS, before) and not has(r"<U>|^and \w+ (?:it|them|the|me)\b", piece):
            return True
        return has(
            r"^and (?:e-?mail(?: address)?|order (?:id|number|date)|total(?: amount| price)?)(?: from| in| as|$)", piece
        )
    for kind in ("<C>", "<VQ>", "<U>"):
        if has(rf"{kind}$", before) and has(
            rf"^ ?(?:and |or )?(?:the )?{kind}(?:$| (?:and|or|columns?|only|of|for|from|to|in)\b|[和与的列])", piece
        ):
            return True
    is_action = has(
        rf"^ ?(?:(?:and|but) )?(?:then|{VERBS}(?! (?:id|number|date|no|amount|address|as|from|in)\b|$)|{IF}|{ELSE}"
        r"|after|once"
        rf"|before|for each)|<U>|{APPROVAL}",
        piece,
    )
    return has(_LISTS, before) and not is_action and (piece.isascii() or len(piece) < 5)


def _in_order(pieces: list[str]) -> list[str]:
    """ "Send it once she approves" and "send it if it is late" name first what happens last."""
    ordered: list[str] = []
    waiting: list[str] = []
    for at, piece in enumerate(pieces):
        bare = rx(_LEAD).sub("", piece).strip()
        acts = (
            r"<UW>|\b(?:notify|alert|tell|warn|message|e-?mail|send|post|ask"
            r"|approv\w+|leave it|do nothing|summari[sz]e|AI)\b"
        )
        late = rx(
            r"(.*?\S) (?:but )?(?:only )?(after|once|if|in case|in the event that|when(?:ever)?|unless|provided"
            r"|as long as|subject to"
            r"|with(?= .*approval)) (.+)"
        ).fullmatch(bare)
        early = rx(r"(.*?\S) (?:before|prior to) (.+)").fullmatch(bare)
        is_trailing = has(
            r"^(?:but )?only (?:if|when|after|once)\b|^(?:but )?(?:after|once|unless|provided)\b"
            r"|^but .*\b(?:first|beforehand)$|^但是?.*先",
            bare,
        )
        if has(r"^before\b|^在?.*[之以]前$", bare) and has(acts, bare):
            waiting.append(rx(r"^before ").sub("", bare))
        elif (
            late
            and has(acts, late[1])
            and not has(rf"^(?:{IF})|\b(?:see|check|ask|decide)$", late[1])
            and _can_lead(late[2], late[3])
        ):
            ordered += [*_each_first(late[1], late[3]), _as_lead(late[2], late[3]), late[1]]
        elif early and has(APPROVAL, early[1]):
            ordered += [early[1], early[2]]
        elif (
            ordered
            and not has(acts, "".join(pieces[at + 1 :]))
            and is_trailing
            and has(acts, ordered[-1])
            and not has("to <U>", bare)
        ):
            ordered[-1:-1] = [*_each_first(ordered[-1], bare), rx(r"^(?:but |only )+").sub("", bare)]
        else:
            ordered.append(piece)
    return ordered + waiting


def _each_first(action: str, condition: str) -> list[str]:
    """In "post each if its flag is set" the condition is asked of every item."""
    return (
        ["for each item"]
        if has(r"(?<!for )\b(?:each|every)\b", action) and has(r"\b(?:its|their)\b", condition)
        else []
    )


def _can_lead(word: str, words: str) -> bool:
    return has(IF, word) or has(rf"{APPROVAL}|<U>|<NUM> (?:sec|min|hour|day)", words)


def _as_lead(word: str, words: str) -> str:
    return f"{word} {words}" if has(IF, word) else f"wait {words}" if has(r"^<NUM>", words) else words
