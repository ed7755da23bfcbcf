"""Words that give a request its shape: branches, batches and asides."""

ASIDES = (
    r"\b(?:but |and )?(?:do not|don't|no need to) (?:run|start|execute) (?:it|this|anything)"
    r"(?: (?:yet|now|right now))?|\bthanks?(?: you)?\b"
    r"|\b(?:i|we)(?:'ll| will)? (?:need|do|use|want|get) (?:this|it|that|these)(?: \w+)? (?:again|regularly"
    r"|often|(?:every|each) (?:day|week|month)|(?:dai|week|month)ly)(?! at| on)"
    r"|\b(?:please )?(?:make|build|create|set up) (?:me )?an? (?:reusable )?(?:workflow|automation) (?:that|to|which)\b"
    r"|\bfor (?:the purposes of )?(?:the|our|my) (?:dai|week|month|quarter)ly (?:review|meeting|call|audit|pack)\b"
    r"|(?:先|暂时)?(?:不要|别|不用)(?:马上|现在)?(?:运行|执行|跑)"
    r"|(?:以后|我)?每[天周月]都(?:要|会|需要)[用做]?(?=[,。;]|$)|谢谢"
)
APPROVED = (
    r"^approval (?:should )?(?:results? in|leads? to|triggers?)\b|"
    r"^(?:only )?(?:if|once|when|unless|until) (?:(?!\bis\b|\bnot\b)\S+ ){1,4}(?:approve[sd]?"
    r"|sign(?:s|ed)? (?:it )?off|agree[sd]?|confirm(?:s|ed)?|says? yes)(?: it| this)?\b|"
    r"^(?:(?:only )?(?:if|once|when|after|on|upon) (?:(?:it|that|this|they|he|she)(?:'s| is| are| was| has been"
    r"| gets)? |is )?(?:approved|approves?|approval|agrees?|says? yes|yes|accepted|granted|signed off"
    r"|do|does|ha(?:s|ve)$|confirmed|confirms?)\b"
    r"|(?:如果|若)?(?:审批|审核)?(?:通过|批准?|同意|(?<=批)过)[了完]?(?:[之以]?后|的话|(?=$|才|等)))"
)
REJECTED = (
    r"^(?:(?:if|when|on) (?:\S+ ){0,3}?(?:reject\w*|declin\w+|refus\w+|denie[sd]|not approved|says? no"
    r"|turn\w* (?:it )?down)\b|(?:如果|若)?被?(?:审批|审核)?(?:不通过|未通过|拒绝|驳回|不同意)了?(?:的话|后|时)?)"
)
FAILS = (
    r"\b(?:fails?|failed|errors?$|goes wrong|times out|unreachable|(?:it|site|server|page)(?: is|'s) down"
    r"|can't be reached|does(?:n't| not) (?:respond|answer))\b|失败|出错|打不开|无法访问"
)
EACH = (
    r"\b(?:each|every)\b(?! time)|\bone (?:at a time|after (?:the |an)?other)\b|\b(?P<unit>[a-z]+) by (?P=unit)\b"
    r"|\b(?:individually|separately|singly|in turn|(?:one|1|an?) \w+(?: to <U>)? per)\b|一个一个|分别"
    r"|[一1](?:个个|条条|行行|笔笔)"
    r"|逐[一个条行项1]|每[一1]?[个条行项位笔份](?!整点)|[一1]人[一1]次|挨个|依次"
)
OPENS_EACH = (
    r"^(?:for (?:each|every|all)|(?:go|loop|run|work|iterate) (?:through|over))\b"
    r"|^(?:对于?|针对)(?:其中的?)?每|^对.*的每[一1]?[项个条]$|^遍历"
)
LIST_INSIDE = r"\b(?:in|of|under) (?:its|the) ([a-z_]+) (?:field|list|array)\b|([a-z_]+) ?(?:列表|数组)?[里中]?的?每"
TOGETHER = r"\b(?:at the same time|in parallel|simultaneously|at once|concurrently)\b|同时|并行"
AFTERWARDS = (
    r"^(?:finally|afterwards|at the end|(?:when|once) (?:\S+ ){0,3}?(?:done|finished)|in (?:either|any) case"
    r"|either way|regardless|always)\b,? ?|^(?:最后|(?:全部)?完成后|无论如何)"
)
BRINGS_TEXT = (
    r"^(?:take|given|accept|receive|read|get|for|when\w*|(?:let me|i(?:'ll| will)?) (?:paste|give"
    r"|type))\b.*\b(?:message"
    r"|e-?mail|text|complaint|review|ticket|question|request|note|feedback|document|contract|letter|enquiry"
    r"|inquiry|comment|claim)s?\b|^(?:收到|接收|输入|给定|读取).*(?:消息|邮件|留言|文[本字]|反馈|问题|工单)"
)
REACHES_OUT = (
    r"https?:|\b(?:send|post|tell|notify|alert|warn|message|e?-?mail|know|approv\w+|ask|stop|fail|run|otherwise|else"
    r"|arriv\w+|appears?|lands?)\b|发|通知|提醒|告诉|审批|运行|否则|新文件"
)
SENDS_THAT = r"^(?:post|send|submit|release|make) (?:it|them|the (?:post|request|call))$"
NAMES_A_FIELD = r"\bthere(?:'s| is) an? (?:\w+ ){1,3}(?:called|named) (\w+)$|[里中]面?有一?个 ?([a-z_]+) ?(?:字段)?$"
BRINGS_FIGURE = (
    r"^(?:take|accept|given|ask for|输入|接收) ?(?:an? |the |一个)?"
    r"((?:\w+ )?(?:amount|number|price|total|quantity|score)"
    r"|金额|数量|价格|分数)$"
)
A_TEXT = (
    r"\b(?:message|msg|e-?mail|text|complaint|review|ticket|note|letter|enquiry|inquiry|comment|paste|type in)s?\b"
    r"|消息|邮件|留言|文[本字]|反馈|来[信函]|贴进|投诉|工单|[贴给]你?.{0,2}段"
)
# Some of a list, as in "those with a total over 50".
SOME = (
    r"\b(?:whose|where|(?:with|having)(?= .*(?:\d|<Q>|true|false))|(?:that|which|who) (?:has|have|is|are|scored?"
    r"|costs?)) (?P<test>.+?)(?= to <U>| (?:post|send|submit|forward) |$)"
    r"|^(?:把|将|其中|只有?|对于?)*(?P<before>.+?)的(?!话)"
)
SORTS_INTO = (
    r"\b(?:classif\w+|categori[sz]\w+|decide|determine|work out|triage|label|(?:sort|route)(?= .* into))\b.*?"
    r"(?:\bas\b|\binto\b"
    r"|\b(?:whether|if) .*?(?:\bis|'s)\b(?: about)?|:)(.+\bor\b.+|.+,.+)|(?:分类?[为成]|判断.*?是)(.+(?:还是|或|、).+)"
)
