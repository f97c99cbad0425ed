"""Every word that code puts on a chart, or says about one, in English and Chinese."""

from agent_core.types.answer import Language

_WORDS = {
    # On the chart
    "by": ("{measures} by {groups}", "按{groups}的{measures}"),
    "against": ("{y} against {x}", "{y}与{x}"),
    "and": (" and ", "和"),
    "comma": (", ", "、"),
    "others": ("{count} others", "其他 {count} 项"),
    "total": ("Total", "合计"),
    "blank": ("(blank)", "(空)"),
    "day": (" days", " 天"),
    "hour": (" hours", " 小时"),
    "minute": (" min", " 分钟"),
    "second": (" s", " 秒"),
    # What the chart leaves out
    "top": ("Top {shown} of {count:,}", "{count:,} 项中最高的 {shown} 项"),
    "bottom": ("Lowest {shown} of {count:,}", "{count:,} 项中最低的 {shown} 项"),
    "first": ("First {shown} of {count:,}", "{count:,} 项中的前 {shown} 项"),
    "latest": ("Latest {shown} of {count:,}", "{count:,} 项中最近的 {shown} 项"),
    "largest series": ("The {shown} largest of {count:,}", "{count:,} 项中最大的 {shown} 项"),
    "truncated": ("Only the first {count:,} rows were read", "仅读取了前 {count:,} 行"),
    "limited": ("Limited to {count:,} rows", "仅限 {count:,} 行"),
    "undated": ("Rows with no date are left out", "不含没有日期的行"),
    "unplaced": ("Rows with a missing value are left out", "不含缺少数值的行"),
    "skips": ("Only periods with data are shown", "仅显示有数据的时段"),
    "not drawn": ("Not drawn: {names}", "未绘制：{names}"),
    "partial": ("{period} is incomplete", "{period}的数据不完整"),
    "partial unnamed": ("The latest period is incomplete", "最近时段的数据不完整"),
    # Why a wish wasn't met
    "unmet": ("Not drawn as {kind}: {reason}.", "未画成{kind}：{reason}。"),
    "line": ("a line", "折线图"),
    "bar": ("bars", "柱状图"),
    "stacked": ("stacked bars", "堆叠柱状图"),
    "pie": ("a pie", "饼图"),
    "scatter": ("a scatter plot", "散点图"),
    "heatmap": ("a heatmap", "热力图"),
    "one row": ("a chart needs at least two values to compare", "至少需要两个可比较的数值"),
    "no measure": ("the result has no numbers to draw", "结果中没有可绘制的数值"),
    "mixed": ("the amounts are in different units or currencies", "这些数值的单位或币种不同"),
    "records": ("these are single records, not a figure for each group", "这些是明细记录，而非各组的汇总"),
    "not additive": ("these figures don't add up to a whole", "这些数值不能相加为一个整体"),
    "negative": ("some values are negative, or all are zero", "存在负数，或全部为零"),
    "not whole": ("these rows are only part of the whole", "这些行只是整体的一部分"),
    "one grouping": ("that needs two groupings, such as month and channel", "需要两个维度，例如月份和渠道"),
    "two groupings": ("it can show only one grouping, and this has two", "它只能显示一个维度，而这里有两个"),
    "over time": ("these are periods of time", "这些是不同的时段"),
    "no order": ("these groups have no order, as dates do", "这些分组不像日期那样有先后顺序"),
    "sparse": ("most periods have no data", "大多数时段没有数据"),
    "one measure": ("that needs two measures", "需要两个指标"),
    "other kind": (
        "I can't draw that kind of chart. I draw lines, bars, stacked bars, pies, scatter plots and heatmaps.",
        "无法绘制这种图表。可用的有折线图、柱状图、堆叠柱状图、饼图、散点图和热力图。",
    ),
    "no font": (
        "There is no chart, because the server has no font for some of its text.",
        "服务器缺少显示部分文字所需的字体，因此没有图表。",
    ),
}


def say(key: str, language: Language, /, **values: object) -> str:
    english, chinese = _WORDS[key]
    return (chinese if language == "zh" else english).format(**values)


def listed(names: list[str], language: Language) -> str:
    """Returns `a, b and c`."""
    *first, last = names
    return say("comma", language).join(first) + say("and", language) + last if first else last
