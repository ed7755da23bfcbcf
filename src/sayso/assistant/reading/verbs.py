"""Words that ask for a kind of step."""

SENDS = (
    r"\b(?:post\w*|send\w*|sent|push\w*|submit\w*|upload\w*|forward\w*|notify|trigger\w*|put|patch|delete"
    r"|register|deliver|feed"
    r"|hand|pass|publish\w*|create|raise|place|report(?= (?:it|them|that|to))|write|alert|goes|go to|route)\b"
    r"|发送|发[给到往至]|推送|提交|上传|上报|转发|写入|同步|通知|传[给到]"
)
FETCHES = (
    r"\b(?:get|fetch\w*|download\w*|read\w*|check\w*|pull\w*|retriev\w+|poll|load|look|grab|query|collect|see"
    r"|monitor|watch|take|open|visit|summari[sz]e)\b|读取|获取|拉取|抓取|下载|查询|检查|查看|访问|请求|取"
)
ASKS_A_PERSON = (
    r"\bapprov(?:e|es|al|als|ing)\b|\b(?:be|been|get\b.*|have\b.*|is|once|has) (?:approved|signed off|reviewed"
    r"|okayed)|\bsigns?[- ](?:\w+ )?off\b"
    r"|\bgo-ahead|\bgreen light|\bauthori[sz](?:e|es|ation)\b|\bpermission\b"
    r"|\b(?:ask|have|let|get|wait|need|must|require)\w*\b.*\b(?:confirm\w*|review|ok|okay|agree|consent)\b"
    r"|\b(?:confirms|agrees|okays|reviews|says yes|I confirm)\b"
    r"|^(?:ask|check with) (?:me|my \w+|the \w+)(?: first)?$|审批|批准|审核|签字"
    r"|(?:请|让|找|等|经|由|人工).*(?:确认|同意)"
)
EXTRACTS = (
    r"\b(?:find|get|grab|pull|read|take)(?= the .* (?:in|from|out of) (?:it"
    r"|(?:the|an?|each|their|this) (?:\S+ )?(?:message|e-?mail|text|letter|document|note|contract))\b)"
    r"|\b(?:extract(?:s|ing)?|(?:pull|pick|get|read|parse|take)\w* out|parse|identify)\b|提取出?|抽取出?|识别出?|抽出"
)
WRITES = (
    r"\b(?:summari[sz](?:e|es|ing)|(?:it|them|be|that) (?:summari[sz]|translat)ed|translat(?:e|es|ing)"
    r"|rewrit\w+|rephras\w+|proofread|condense|boil|explain|sum (?:it|them) up"
    r"|draft\w*|compose|(?-i:AI|LLM)|the model|an agent)\b|\bwrite (?:me |up )?(?:an?|the) (?!.*<F>)|总结|概括"
    r"|翻译|润色|起草|改写|大模型|写[一1]?[段封份篇个]"
)
WRITING = r"\b(?:summary|summari[sz]ed|translated|gist|digest|translation|recap|overview)\b|摘要"
TELLS = (
    r"^(?:also )?(?:notify|alert|tell|warn|message|e-?mail|mail|ping|inform|remind|text|let .* know)\b"
    r"|^(?:send|post|share|forward|drop (?:me|us|an?))\b|通知|提醒|告诉|告警|报警|发[给到送]|发.{0,4}(?:消息|邮件)"
)
SYSTEM = r"\b(?:system|api|endpoint|webhook|server|service|site|crm|erp|url|portal)\b|系统|接口|网站|平台"
