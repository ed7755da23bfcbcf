"""Words that call for a kind of step.

They narrow what a small model may choose, and tell the gate what to look for. No step is made from them alone.
"""

APPROVAL = (
    r"\b(?:approv(?:e|es|al|ed by|ing)|(?:has|have|is|once) approved"
    r"|sign(?:s|ed)?[- ]off|okays?|go-ahead|authori[sz]"
    r"\w+|confirm\w* (?:first|before)|check with|ask \w+(?: \w+)? (?:first|before)"
    r"|(?:says?|said) yes|(?:gives?|given) (?:the|an?|her|his|their) (?:ok|nod|green light))\b"
    r"|(?:审批|批准|审核)(?!(?:[未不]?通过|[过了中])[^，。；后再才]{0,10}的)|同意[了之以]?[后才再]|确认[了之以]?[后才再]|签字|点头"
)
AI = (
    r"\b(?:ai|llm|the model|translat\w+|rewrite|draft an?|write an? (?:\w+ )?(?:reply|answer|summary|note|paragraph))\b"
    r"|大模型|翻译|润色|写一[段篇封]|起草"
)
SUMMARY = r"\bsummar\w+|摘要|总结|概括"
EXTRACT = r"\b(?:extract\w*|(?:pull|pick)s? out)\b|提取|抽取|识别出"
LINE_ITEMS = r"\bline items?\b|\b(?:each|every) (?:line|item)\b|\b(?:invoice|order|its) lines\b|明细"
CLASSIFY = r"\b(?:classif\w+|categori[sz]\w+|triage|route)\b|分类为|分成|归类"
MESSAGE = (
    r"\b(?:notify|alert|(?:e-?)?mail (?:it|them|me|the|to|each|a)\b|message (?:me|the)"
    r"|tell (?!me\b)|let \w+(?: \w+)? know)\b|通知|提醒我|告诉(?!我)|发邮件"
)
SEND = r"\b(?:send|post|submit|upload|forward|push)s?\b|发送|发给|发到|推送|提交|上传"
WAIT = (
    r"\b(?:wait|pause|sleep|delay)s? (?:for )?(?=\w+ (?:sec|min|hour|day))"
    r"|(?:等待?|暂停|延迟) ?(?=[\d一二两三四五六七八九十半]+ ?个?[秒分小天])"
)
SAVE = r"\b(?:export\w*|excel|spreadsheet|workbook|csv|xlsx|save)\b|导出|保存|存[为成]|[做生]成表格"
CHART = r"\b(?:chart|graph|plot)s?\b|图表|[柱饼线]状?图|画.{0,3}图"
REPORT = r"\b(?:(?:an?|into|word) (?:\w+ )?report|docx)\b|[成写出].{0,4}报告"
IF = (
    r"\b(?:(?<!even )if|unless|when|whenever|provided|in case|as long as|should the)\b|如果"
    r"|若是?|要是|除非|一旦|的话|[时就则才][,，]? ?(?=就|才|post|发|向|推|通知)"
)
THE_REST = r"\b(?:\w+(?:thing|one|body) else|the (?:rest|others))\b|其余的?|其他的|(?:其他|别的)(?=[都照按不原])"
OTHERWISE = rf"\b(?:otherwise|else|if not)\b|否则|不然|{THE_REST}"
EACH = (
    r"\b(?:each|every(?!thing else)|per|any|separately|individually|one (?:by|at a) )"
    r"|每|逐|各|分别|挨个|单独|一.一[个条次封]"
)
# Where one request for each row is beyond doubt.
ONE_BY_ONE = (
    r"\b(?:post|send|submit|push|put|patch|delete|forward)\w* (?:each|every)\b|\b(?:separately|individually)\b"
    r"|\bone (?:by one|at a time)|\bone (?:\w+ ){1,2}(?:per|for each|for every)\b"
    r"|\bone (?:(?:request|call|post|message) )?each\b|\beach (?:one|of them) to\b"
    r"|\bfor (?:each|every) [^.;]*?,? (?:post|send|submit|put)\b"
    r"|\bseparate (?:\w+ )?(?:for each|per|each)\b|\b(?:its|their) own (?:request|call|post|message)"
    r"|逐[个条一行人笔]|挨个|单独|一[个条人笔单家]一[个条次封]|分别 ?(?:post|发|推|提交)"
    r"|每(?!隔|个?[天日周月年季]|小时|分钟|星期)[^，。；]{1,9}(?:一[条次封个]|单独)"
)
ALL_AT_ONCE = (
    r"\b(?:send|post) (?:just |only )?(?:one|a single) (?:request|message)\b(?![^.;]*\b(?:per|each|every)\b)|"
    r"\b(?:in|as) (?:one|a single) (?:\w+ )?(?:request|call|post|list"
    r"|batch|go|message)\b|\b(?:all at once|together|in bulk)|一次性|一并|一起|打包|一个请求"
)
AS_A_WHOLE = r"\b(?:post|send|submit|forward) the (?:results?|totals|summary|list|table)\b|[把将](?:汇总|统计)?结果"
EITHER_WAY = (
    r"\b(?:either way|in (?:any|either) case|regardless(?: of)?|whatever (?:the|their|its)|no matter)\b|无论|不管|不论"
)
UNROUNDED = (
    r"\b(?:(?:no need to|do not|don['’]t) round|(?:without|no) rounding)\b|(?:不[用要必]?|无需|别)(?:取整|四舍五入)"
)
BOTH = r"\bboth\b|既.+又|同时"
IF_ANY = r"\b(?:if|when|unless) (?:there (?:are|is) )?(?:any|no)\b|\bif there (?:are|is)\b|如果有|如果没有|只要有|若有"
TAKES = r"\b(?:takes?|given|asks? me for|i(?:'ll| will) (?:give|paste|type|enter))\b(?! (?:out|off))|输入|接收"
RETRY = r"\b(?:retr(?:y|ies)|try again)\b|重试"
FAILS = (
    r"\b(?:if|when|should)\b[^,.;]*\b(?:fails?|errors?|goes wrong|is down)\b"
    r"|(?:失败|出错|报错)(?:时|了|的话|就|则)|如果.{0,12}(?:失败|出错)"
)
MASK = (
    r"\b(?:mask|redact|anonymi[sz]|obscur|censor|hid(?:e|ing|den)"
    r"|star(?:red)? out|blank(?:ed)? out)\w*|打码|脱敏|隐藏|星号|遮"
    r"|\b(?:only|just) the (?:last|first) \w+ (?:digits|characters)\b|只(?:露|显示|保?留)出?(?:最?后|前|末)\w位"
)
NOT_SEEN = (
    r"\b(?:not|never|\w+n['’]t) (?:\w+ ){0,2}(?:seen|processed|handled|dealt with)(?: \w+)? (?:before|earlier)\b"
    r"|(?:以前|之前)(?:没有?|未)(?:处理|见|出现)过"
)
REMEMBER = r"\b(?:in|into|to) (?:the|a) saved table\b|\bremember (?:them|these|those|the)\b|[存写][入到进].{0,12}数据表"
REVIEW = r"\b(?:check|review)s? and corrects?\b|人工(?:复核|校对)|复核后"
SINCE_LAST_RUN = r"\bsince the (?:last|previous) (?:run|sync)\b|上一?次(?:运行|同步)[以之]?[来后]"
ALL_PAGES = r"\b(?:all (?:the |its )?pages|every page|page by page|paginat\w+|paged)\b|分页|每一页|所有页"
REPLY_TO_CALLER = r"\b(?:reply|respond|answer) to the (?:caller|webhook)\b|回复调用方"
MAIL_ARRIVES = r"\b(?:when(?:ever)?|each time) an? (?:new )?e?-?mail (?:arrives|comes)\b|每?当?收到新?邮件[时后]?"
ONLINE_SHEET = r"\b(?:online|google) (?:spread)?sheets?\b|\bbitable\b|在线表格|多维表格"
DRIVE = r"\b(?:sftp|onedrive|sharepoint|(?:google|the|our|shared) drive)\b|[云网钉]盘"
TEMPLATE = r"template|\bform\b|模板|表单"
FILE_ARRIVES = r"\b(?:arrives?|appears?|lands?|is (?:added|dropped|saved)) in(?:to)?\b|\bwatch\b|有新文件|监控"
SIGN_IN = r"\b(?:log|sign)(?:s|ging|ing)? ?(?:in|on)(?:to)?\b|登录|登陆"
PAGE = (
    rf"{SIGN_IN}|\b(?:click|browser|screenshot|web ?page|website|portal|fill in)\b|^open\b|点击|浏览器|截图|网页|^打开"
)
COURTESY = (
    r"\b(?:please|thanks?(?: you)?(?: a lot| (?:very|so) much| in advance)?"
    r"|hi|hello|ok|okay|now|also|first|next|finally|cheers|(?:can|could|would) you"
    r"|i(?: would|'d) like|for me)\b|请问?|谢谢|你好|麻烦|帮我|帮忙|一下|给我|告诉我"
)
