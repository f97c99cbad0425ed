"""What code writes on a chart, or says about one. Each message is given in English, then in Chinese."""

_MESSAGES = {
    "others": ("{count} others", "其他{count}项"),
    "total": ("Total", "合计"),
    "blank": ("(blank)", "（空）"),
    "unit.day": (" days", "天"),
    "unit.hour": (" hours", "小时"),
    "unit.minute": (" min", "分钟"),
    "unit.second": (" s", "秒"),
    # What the chart leaves out
    "top": ("Top {shown} of {count}", "{count}项中最高的{shown}项"),
    "bottom": ("Lowest {shown} of {count}", "{count}项中最低的{shown}项"),
    "first": ("First {shown} of {count}", "{count}项中的前{shown}项"),
    "latest": ("Latest {shown} of {count}", "{count}项中最近的{shown}项"),
    "largest": ("The {shown} largest of {count}", "{count}项中最大的{shown}项"),
    "truncated": ("Only the first {count} rows were read", "仅读取了前{count}行"),
    "limited": ("Limited to {count} rows", "仅限{count}行"),
    "limited_top": ("Top {count}", "前{count}名"),
    "limited_bottom": ("Lowest {count}", "最低的{count}项"),
    "partial_value": ("{value} (partial)", "{value}（不完整）"),
    "undated": ("Rows with no date are left out", "不含没有日期的行"),
    "unplaced": ("Rows with a missing value are left out", "不含缺少数值的行"),
    "skips": ("Only periods with data are shown", "仅显示有数据的时段"),
    "not_drawn": ("Not drawn: {names}", "未绘制：{names}"),
    "partial": ("{period} is incomplete", "{period}的数据不完整"),
    "both_partial": ("The first and last periods are incomplete", "首尾两个时段的数据不完整"),
    "some_partial": ("Some periods are incomplete", "部分时段的数据不完整"),
    "unfinished": ("The period asked for isn't over yet", "所问的时段尚未结束"),
    "restricted": ("Access rules may leave rows out", "访问规则可能排除了部分行"),
    # Why the asker's wish wasn't met
    "unmet": ("Not drawn as {kind}: {reason}.", "未画成{kind}：{reason}。"),
    "kind.line": ("a line", "折线图"),
    "kind.bar": ("bars", "柱状图"),
    "kind.stacked": ("stacked bars", "堆叠柱状图"),
    "kind.pie": ("a pie", "饼图"),
    "kind.scatter": ("a scatter plot", "散点图"),
    "kind.heatmap": ("a heatmap", "热力图"),
    "why.one_row": ("a chart needs at least two values to compare", "至少需要两个可比较的数值"),
    "why.no_measure": ("the result has no numbers to draw", "结果中没有可绘制的数值"),
    "why.mixed": ("the amounts are in different units or currencies", "这些数值的单位或币种不同"),
    "why.records": (
        "these are single records, not a figure for each group",
        "这些是明细记录，而非各组的汇总",
    ),
    "why.not_additive": ("these figures don't add up to a whole", "这些数值不能相加为一个整体"),
    "why.overlap": (
        "these figures may overlap, so their total could mislead",
        "这些数值可能有重叠，不宜相加",
    ),
    "why.negative": ("some values are negative, or all are zero", "存在负数，或全部为零"),
    "why.not_whole": ("these rows are only part of the whole", "这些行只是整体的一部分"),
    "why.one_grouping": (
        "that needs two groupings, such as month and channel",
        "需要两个维度，例如月份和渠道",
    ),
    "why.two_groupings": (
        "it can show only one grouping, and this has two",
        "它只能显示一个维度，而这里有两个",
    ),
    "why.over_time": ("a trend is clearer along an axis", "趋势更适合沿时间轴显示"),
    "why.no_order": ("a line needs dates or numbers along its axis", "折线图的横轴须为时间或数字"),
    "why.sparse": ("most periods have no data", "大多数时段没有数据"),
    "why.one_measure": ("that needs two numbers for each point", "每个点需要两个数值"),
    "other_kind": (
        "I can't draw that kind of chart. I draw lines, bars, stacked bars, pies, scatter plots and heatmaps.",
        "无法绘制这种图表。可用的有折线图、柱状图、堆叠柱状图、饼图、散点图和热力图。",
    ),
    "no_font": (
        "There is no chart, because the server has no font for some of its text.",
        "服务器缺少显示部分文字所需的字体，因此没有图表。",
    ),
}

ENGLISH = {f"chart.{key}": english for key, (english, _) in _MESSAGES.items()}
CHINESE = {f"chart.{key}": chinese for key, (_, chinese) in _MESSAGES.items()}
