"""The English and Chinese words that say what a figure is, or which way it went.

They are matched in masked text, where each label is a run of §, each period of ¶ and each number of #.
"""

import re


def _cue(english: str, other: str = "") -> re.Pattern[str]:
    return re.compile(rf"(?<![a-z])(?:{english})(?![a-z]){'|' if other else ''}{other}", re.IGNORECASE)


# How a sentence is built
SENTENCE_END = re.compile(r"[.!?]+(?<!vs\.)(?<!e\.g\.)(?<!i\.e\.)(?=\s|$)|[。！？\n]")
SEPARATOR = _cue(
    r"(?:, )?(?:and|but|yet|while|whereas|though|although|followed by|then|(?:before|after)(?= \w+ing))",
    r"[,;:，；：、—·]| [–-] |(?<=[§¶#])[和与及](?=[§¶#])|而|但",
)
BASELINE = _cue(
    r"than|versus|vs\.?|against|compared (?:with|to)|relative to|ahead of|short of|behind|above|below"
    r"|trail(?:s|ed|ing)?"
    r"|exceed(?:s|ed|ing)?|beat(?:s|ing)?|out(?:sold|sells|performed|performs|paced|paces)|overtook"
    r"|(?:leads?|led|leading)(?= §)|over(?= §)|as (?:much|many|high|large|big)(?: \w+)? as"
    r"|that of|(?<=# )the \w+ of(?= §)"
    r"|(?:from|since|between)(?= (?:the |just |a \w+ of |its \w+ of )?[#¶])"
    r"|(?<=# )over(?= ¶)",
    r"(?<![占同环])比(?![例重率])|相?较|[从自由](?=[#¶ ])|[高低多少大小优好差快慢]于"
    r"|超过|领先于?(?= ?§)|落后于?|不[及如]|[是为](?= ?[§¶]+ ?的 ?#)",
)
BASELINE_AFTER = re.compile(r"\b(?:up|down) (?:#+ |\w+ly )?(on)\b|# ((?:of )?(?:the )?§+'s?)|# (¶+'s)")
"""Its group opens a baseline, if the sentence already has a subject."""
TARGET = _cue(r"to|through|until", r"[至到]|→|(?<=[#¶])[–-](?=[#¶])")
RESPECTIVELY = _cue(r"respectively|between", "分别|依次")
REFERS_BACK = re.compile(r"\s*(?:(?:it|its|that|this|they|their|these|together)\b|[这其它])", re.IGNORECASE)
FOREIGN = _cue(
    r"der|die|das|und|mit|ist|im|von|le|la|les|et|avec|est|du|el|los|las|con|del|fue|en|de|com|il|di|het|och",
    r"[\u0370-\u06ff\u0900-\u0e7f\u3040-\u30ff\uac00-\ud7af]",
)
ENGLISH = _cue(r"the|with|of|and|is|was|were|has|had|at|by|from|to")

# What is not a plain statement
NEGATION = _cue(r"not|no(?!-)|never|cannot|neither|nor|without|nothing|\w+n't", r"[没未无]|不(?![及如到足])")
OFFER = _cue(
    r"if|whether|would|could|can|try|ask|want|mean|should|such as|e\.g\.|^\W*or",
    r"如果|是否|可以|请|[例比]如",
)
ASKING = re.compile(
    r"\W*(?:(?:so|but|and) )?(?:want|shall|should|would|do you)\b|\W*(?:需?要|是否|请问)", re.IGNORECASE
)
EXCEPTION = _cue(
    r"after §+|apart from|aside from|except|excluding|other than|besides|outside|one of|among the", "除|之一"
)

# Derivations
TOTAL = _cue(
    r"total\w*|overall|combined|together|altogether|in all|sum\w*|between them|across|add(?:s|ed)? up|all"
    r"|cumulative"
    r"|of(?: the)? #+|for the (?:\w+ )?(?:year|period|quarter)",
    "总|共|合计|累计|全年|整体",
)
WHOLE = _cue(r"total(?:l?ed|s)?|overall|altogether|in all", "总|合计|整体")
AVERAGE = _cue(r"averag\w+|avg|mean|typical\w*|per \w+|#+ an? \w+", "均|每")
ON_AVERAGE = _cue(r"averag\w+|mean", "均")
RATIO = _cue(r"per|each|averag\w+|ratio|rate|margin|#+ an? \w+", "均|每|率")
NEGATIVE = _cue(r"los[st]\w*|negative|minus|deficit|under|short\w*|refund\w*|ow(?:es?|ed|ing)", "亏|负")
DIFFERENCE = _cue(
    r"differ\w+|gap|chang\w+|by #+|spread|apart|lead of|margin of|separat\w+|swing|extra|add(?:ed|ing)|short",
    "差|变[化动]|[多少高低]出?了? ?#",
)
RANGE = _cue(
    r"rang\w+|between|var(?:y|ies|ied)|span\w*|start\w*|beg[aiu]n\w*|end(?:s|ed|ing)|as (?:low|high) as",
    "之间|介于|不等",
)
EVERY = _cue(r"every|each|all|both", "每|均|都|逐")
ALWAYS = _cue(r"(?:every|each) (?:single )?(?:day|week|month|quarter|year)", "逐[日周月季年]|每个?[天周月年]")
REST = _cue(r"(?<!each )others?|rest|remaining|remainder|else", "其[余他它]|另外|剩[余下]")
NONE = _cue(r"none|no(?!-)|zero|nothing|without|\w+n't|not", "没有|零|无")
SHOWN = _cue(r"top|bottom|first|latest|these|those|shown?|showing|listed|here|sample", "前|这|列出|显示")
FIRST_FEW = re.compile(
    r"(?:(?<![a-z])(top|first|bottom|last|latest|past|final)|(前|后|最近))\s?$", re.IGNORECASE
)
OUT_OF = re.compile(
    r"(?:(?<![a-z])(?:of|across|among|all|the|these|those|over|in)|[在这共])\s?$", re.IGNORECASE
)
EARLIER = _cue(r"earlier|previous\w*|before|prior|above|last answer", "之前|刚才|此前")
YEAR_ON_YEAR = _cue(r"year[ -](?:on|over)[ -]year|yoy|a year (?:earlier|ago|before)|same \w+ ¶+", "同比|同期")
LATER = _cue(r"then|before \w+ing|after\w*|later|latest|recent\w*|since", "随后|之后|此后|然后|最近|先")
PARTLY = _cue(
    r"since|from|to|through|until|till|before|after|between|as of|so far|up to|start\w*|end\w*|early"
    r"|first #+ \w+ of",
    "[至到从自]|以[来后前]|之[前后]|前 ?#|[–~]|¶-¶",
)
RECENT = re.compile(r"(?i)(last|past|trailing|latest|recent|近|过去) ?$")
DEFINITION = _cue(
    r"means?|meaning|defined?|whose|counts? as|counted as|taken as|assum\w+|using", "指|定义|视为|按"
)
FISCAL = _cue(r"fiscal|financial|fy\d*", "财年")

# Directions
_UP = r"(?<!make )(?<!makes )(?<!made )(?<!making )(?<!signed )(?<!take )(?<!takes )(?<!took )(?<!picked )up"
RISE = _cue(
    r"r[io]se[ns]?|rising|gr[eo]w[ns]?|growing|growth(?= of #)|(?<=# )growth|increas\w+|climb\w*|jump\w*"
    r"|gain\w*|surg(?:e[ds]?|ing)"
    rf"|rebound\w*|recover(?:ed|ing)|soar\w*|upward|{_UP}(?= (?:by |just |only )?#| from| on| slightly"
    rf"| sharply| in ¶)"
    r"|(?:is|was|were|are|went|trend\w*|#) up(?! to)",
    "增[长加至到]|上[升涨]|提[高升]|回升|[涨升][了至到]|增幅|涨幅",
)
FALL = _cue(
    r"f[ae]ll(?:s|en|ing)?(?! (?:in(?! ¶)|into|under|within|on|between|short|behind))|drop(?:s|ped|ping)?"
    r"|declin(?:e|es|ing)|declined(?! [a-z]+s\b)"
    r"|decreas\w+|dip(?:s|ped|ping)?|shr[aiu]nk\w*|slid|slipp\w+|slump\w*|plung\w+|eased|downward"
    r"|down(?= (?:by |just |only )?#| from| on| slightly| sharply| in ¶)|(?:is|was|were|are|went|trend\w*"
    r"|#) down",
    "下[降跌滑]|减少|降低|回落|[降跌减][了至到]|降幅|跌幅",
)
MORE = _cue(
    r"more|higher|greater|larger|bigger|longer|stronger|ahead|above|exceed(?:s|ed|ing)?|beat(?:s|ing)?|overtook"
    r"|out(?:sold|sells|paced|paces)|(?:leads?|led|leading)(?= §)",
    "[高多大]于|超过|领先(?=于? ?§)|(?<!最)[高多](?=[出了 #]|$)",
)
LESS = _cue(
    r"less|fewer|lower|smaller|shorter|weaker|cheaper|short of|behind|below|trail(?:s|ed|ing)?(?= §)",
    "[低少小]于|落后|不[及如]|(?<!最)[低少](?=[出了 #]|$)",
)
_QUALITY = r"(?!profitable|valuable|frequent|recent|active)\w+(?:ble|ent|tive|ful|ual)\b(?! \w{3,}s\b)"
HIGHEST = _cue(
    r"highest|largest|biggest|greatest|strongest|busiest|longest|priciest|peak(?:s|ed|ing)?|maximum"
    rf"|the most(?! recent| {_QUALITY})|most (?:popular|common|expensive|orders|revenue)"
    r"|top(?:s|ped)?(?! #)|(?:leads?|led|leading|leader)(?! §| time| to)"
    r"|dominat\w+|a high|fastest(?=[ -]grow)|sharpest|steepest",
    "最[高多大]|居首|榜首|领先(?!于? ?§)|峰值|领跑",
)
LOWEST = _cue(
    rf"lowest|smallest|fewest|weakest|quietest|shortest|cheapest|minimum|the least(?! {_QUALITY})|bottom(?:s"
    r"|ed)?(?! #)|a low"
    r"|(?:is|was|comes?|came|ranks?|ranked) last|trail(?:s|ed|ing)?(?! §)",
    "最[低少小]|垫底|末位|谷底",
)

# Judgements, whose direction depends on whether more of the measure is better
IMPROVED = _cue(r"improv(?:e[ds]?|ing|ement)|(?:got|gotten|getting) (?:better|faster)|sped up", "改善|好转")
WORSENED = _cue(r"worsen\w*|deteriorat\w+|(?:got|gotten|getting) (?:worse|slower)", "恶化|变差")
BETTER = _cue(r"better|faster|quicker|out(?:performed|performs)", "[优好快]于")
WORSE = _cue(r"worse|slower|underperform\w+", "[差慢]于")
BEST = _cue(rf"best|fastest(?![ -]grow)|quickest|the most {_QUALITY}", "最[好佳快]")
WORST = _cue(rf"worst|slowest|the least {_QUALITY}", "最[差慢]")
SPEED = _cue(r"(?:fast|quick|slow)e(?:r|st)|sped", "[快慢]")

NEXT = _cue(r"followed by|follows?|then(?= §)|next(?! #)", "其次|紧随|随后是")
PLACES = ("first", "second", "third", "fourth", "fifth", "sixth", "seventh", "eighth", "ninth", "tenth")
_PLACE = "|".join([*PLACES, r"\d+(?:st|nd|rd|th)"])
RANK = re.compile(
    rf"\b({_PLACE})(?=[ -](?:\w+est|most|best|worst|place)\b)"
    rf"|(?:\b(?:is|was|comes?|came|ranks?|ranked|ranking|placed|a close|a distant)"
    rf"|§) ({_PLACE})\b(?![ -](?!with|at|in|by|on|overall|among|of|to)[a-z])"
    r"|第 ?([一二三四五六七八九十]|\d+)(?![\d个次天周年]| [个次天周年])|(?:No\. ?|number |ranks? |#)(\d+)\b",
    re.IGNORECASE,
)

# The words right beside a number
_MOVE = "|".join(each.pattern for each in (RISE, FALL, IMPROVED, WORSENED))
CHANGE_BEFORE = re.compile(
    rf"(?:{_MOVE}|\b(?:{_UP}|down|by|growth|change|gap|difference)|[多少高低差涨跌降]出?)"
    r"(?: (?:by|of|was|is|just|only|another|a further|sharply|slightly)|了|约|为)*\s?$",
    re.IGNORECASE,
)
CHANGE_AFTER = re.compile(
    rf" (?:(?!and|but)[a-z]+ )?(?:more|less|fewer|higher|lower|longer|shorter|faster|slower|better|worse|\w+er than)\b"
    rf"| (?:ahead|behind|above|below|short)\b"
    rf"| (?:rise|increase|jump|gain|growth|drop|fall|decline|decrease|dip|gap|difference|lead)\b"
    rf"| ?的(?:{_MOVE})",
    re.IGNORECASE,
)
LEVEL_BEFORE = re.compile(r"(?:\b(?:to|from|at|with|reach\w*)|[至到从由])\s?$", re.IGNORECASE)
NOUN_AFTER = re.compile(
    r" ?(?:in |of )?((?:(?!(?:and|per|an?|in|of|on|from|for|with|at|to|by)\b)[^\W\d]+ ?){1,2})"
)
STATES = re.compile(r"(?i)(\b(was|is|were|are|reached|hit|total+ed|of)|[:为是达]) ?$")
NOUN_BEFORE = re.compile(r"(?:\w+ ){1,2}of $|[^#,，]*$")
WHOLE_BEFORE = re.compile(
    r"(?<!total )(?<!average )\b(?:of|in) (?:the |all |an? |our |¶+'s )?(?:\w+ (?:of )?)?$|[占在]\D{0,4}$",
    re.IGNORECASE,
)
