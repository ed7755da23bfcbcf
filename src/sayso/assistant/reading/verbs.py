"""Words that ask for a kind of step."""

SENDS = (
    r"\b(?:post\w*|send\w*|sent|push\w*|submit\w*|upload\w*|forward\w*|notify|trigger\w*|put|patch|delete"
    r"|register|deliver|feed"
    r"|lodge\w*|fed|relay\w*|transmit\w*|dispatch\w*|ship|file[ds]?(?= (?:it|them|with))"
    r"|hand|pass|publish\w*|create|raise|place|report(?= (?:it|them|that|to))|write|alert|goes|go to|route)\b"
    r"|发送|发[给到往至]|推送|提交|上传|上报|转发|写入|同步|通知|传[给到]"
)
# Said after an address that is sent to.
RECEIVES = (
    r"^ ?(?:(?:should|must|needs? to|is to|to|will|then|can) )*(?:receives?|gets? (?:an? POST|the|told|sent)"
    r"|be (?:sent|fed|told|notified|given|updated))\b"
)
FETCHES = (
    r"\b(?:get|fetch\w*|download\w*|read\w*|check\w*|pull\w*|retriev\w+|poll|load|look|grab|query|collect|see"
    r"|monitor|watch|take|open|visit|consult|inspect|obtain|summari[sz]e)\b|读|获取|拉取|抓取|下载|查询|检查|查看|访问|请求|取"
)
CLEARANCE = r"(?<!\ba )\bclearance\b"
SIGNS_OFF = (
    r"审批|批准|审核|签字|点头|拍板|过目|核准|[让请找给等经][一-鿿]{1,4}批(?![量次发注号])|(?<![一这那每分])批[了完]"
)
ASKS_A_PERSON = (
    r"\bapprov(?:e|es|al|als|ing)\b|\b(?:be|been|get\b.*|have\b.*|is|once|has) (?:approved|signed off|reviewed"
    r"|okayed)|\bsigns?[- ](?:\w+ )?off\b"
    rf"|\bthumbs[- ]up|\bblessing|{CLEARANCE}|\b(?:okayed|approved|authori[sz]ed) by\b"
    r"|\bgo-ahead|\bgreen light|\bauthori[sz](?:e|es|ation)\b|\bpermission\b"
    r"|\b(?:ask|have|let|get|wait|need|must|require)\w*\b.*\b(?:confirm\w*"
    r"|(?<!each )(?<!the )(?<! a )(?<!need )(?<!needs )review|ok|okay|agree|consent)\b"
    r"|\b(?:confirms|agrees|okays|reviews (?:it|them|the)|says yes|I confirm)\b"
    r"|^(?:ask|check with|consult|run it (?:by|past)) (?:me|(?:my|the|an?|our) \w+)(?: first)?$"
    rf"|{SIGNS_OFF}"
    r"|(?:请|让|找|等|经|由|人工).*(?:确认|同意)"
)
EXTRACTS = (
    r"\b(?:find|get|grab|pull|read|take)(?= the .* (?:in|from|out of) (?:it"
    r"|(?:the|an?|each|their|this) (?:\S+ ){0,2}"
    r"(?:message|e-?mail|text|letter|document|note|contract|request|ticket|complaint|review|enquiry|inquiry))\b)"
    r"|\b(?:extract(?:s|ing|ed)?|(?:pull|pick|get|read|parse|take|dig|dug|fish)\w* out|parse|identify)\b"
    r"|\binto (?:\w+ )?fields:|拆成|提取出?|抽取出?|识别出?|抽出|摘[取录]"
)
# These extract only where the job is given a text to read.
FINDS = (
    r"\b(?:find|get|grab|pull|read|take|lift|fish|dig|pick|note|capture|spot|locate|isolate|jot)(?: out| down)?"
    r"(?= (?:the|their|its|any|only|just) (?!(?:\S+ )?(?:ai|model|message|e-?mail|text|note|letter|complaint|request"
    r"|ticket"
    r"|review)\b))"
    r"|找出|找到|取出|摘出|拿出|挑出|读出"
)
WRITES = (
    r"\b(?:summari[sz](?:e|es|ing)|(?:it|them|be|that) (?:summari[sz]|translat)ed|translat(?:e|es|ing)"
    r"|rewrit\w+|rephras\w+|proofread|condense|boil|explain|sum (?:it|them) up"
    r"|(?<!the )draft\w*|compose|(?-i:AI|LLM)|the model|an agent)\b|\bwrite (?:me |up )?(?:an?|the) (?!.*<F>)|总结|概括"
    r"|翻译|润色|起草|改写|大模型|写[一1]?[段封份篇个]"
)
WRITING = r"\b(?:summary|commentary|summari[sz]ed|translated|gist|digest|translation|recap|overview)\b|摘要"
TELLS = (
    r"^(?:also )?(?:notify|alert|tell|warn|message|e-?mail|mail|ping|inform|remind|text|let .* know)\b"
    r"|^(?:send|post|share|forward|drop (?:me|us|an?))\b(?!.* to <F>$)|通知|提醒|告诉|告警|报警|发[给到送]"
    r"|发.{0,4}(?:消息|邮件)"
)
DURATION = r"(<NUM>|\ban?|\bone) ?个?[- ]?(sec|min|hour|day|秒|分|小时|天)"
PAUSES = (
    r"(?:\b(?:wait|pause|sleep|delay|hang on|hold(?: on| off| it)?|give it|leave it|allow|after|rest)(?:ing)?"
    r"(?: for| of| an?)? "
    r"|(?:等待?|暂停|停|隔|(?<![超高通经])过|延[迟时]|歇)[上个]? ?)(?:about |around |大约|大概)?"
    rf"{DURATION}|{DURATION}(?:onds?|utes?|s|钟)? ?(?:later\b|(?:pause|delay|wait|gap|break)\b|[之以]?后(?![的到过截]))"
)
SYSTEM = r"\b(?:system|api|endpoint|webhook|server|service|site|crm|erp|url|portal)\b|系统|接口|网站|平台"
