"""What the asker is told of each fault that a check found, in English and in Chinese."""

_WARNINGS = {
    "inflated": (
        "This may be inflated: a row of {table} is counted once for each of its rows in {other}.",
        "结果可能偏大：{table} 的每一行按它在 {other} 中的行数被重复计算。",
    ),
    "skewed": (
        "This may be skewed: a row of {table} is counted once for each of its rows in {other}.",
        "结果可能有偏差：{table} 的每一行按它在 {other} 中的行数被重复计算。",
    ),
    "mixed currencies": (
        "This may be wrong: it combines {column} in different currencies, without converting them.",
        "结果可能有误：不同币种的 {column} 未经换算就合并了。",
    ),
    "unlike currencies": (
        "The rows give {column} in different currencies, so they can't be compared or added up.",
        "各行的 {column} 币种不同，不能相互比较或相加。",
    ),
    "unlike units": (
        "The rows give {column} in different units, so they can't be compared or added up.",
        "各行的 {column} 单位不同，不能相互比较或相加。",
    ),
    "mixed units": (
        "This may be wrong: it combines {column} in different units, without converting them.",
        "结果可能有误：不同单位的 {column} 未经换算就合并了。",
    ),
    "unlike columns": (
        "This may be wrong: it combines {column} and {other}, which are in different units.",
        "结果可能有误：{column} 与 {other} 的单位不同，却合并了。",
    ),
    "no such value": ("The data has no {column} “{text}”.", "数据中没有 {column} 为“{text}”的记录。"),
    "no such pattern": (
        "The data has no {column} like “{text}”.",
        "数据中没有 {column} 类似“{text}”的记录。",
    ),
    "misspelt value": (
        "The data has no {column} “{text}” in that spelling, so rows may have been missed.",
        "数据中的 {column} 不写作“{text}”，因此可能漏掉了一些记录。",
    ),
    "clashing filters": (
        "No row could meet the conditions on {column}, so a zero or a blank here may be false.",
        "对 {column} 的条件互相矛盾，因此这里的零或空值可能不真实。",
    ),
    "unmatched join": (
        "No rows of {table} match each other, so they may have been linked wrongly.",
        "{table} 之间没有任何记录能对应上，关联方式可能有误。",
    ),
    "masked column": (
        "The {column} isn't available here, so nothing could be found by it.",
        "此处无法使用 {column}，因此按它查不到任何结果。",
    ),
    "empty column": (
        "No {column} is recorded in {table} at all.",
        "{table} 中完全没有记录 {column}。",
    ),
    "null exclusion": (
        "Rows may be missing: an empty value in the list to leave out made it leave out everything.",
        "可能缺少记录：排除名单中有空值，导致所有记录都被排除。",
    ),
    "dropped fraction": (
        "This may be wrong: a division dropped its fraction.",
        "结果可能有误：除法舍去了小数部分。",
    ),
    "partial total": (
        "This covers only {rows} of the data, and there are more.",
        "结果只涵盖了 {count} 行数据，实际还有更多。",
    ),
    "one tie": ("1 other row ties for {place}, and is left out.", "另有 1 行与{place}并列，未列出。"),
    "ties": (
        "{count} other rows tie for {place}, and are left out.",
        "另有 {count} 行与{place}并列，未列出。",
    ),
    "many ties": (
        "More than {count} other rows tie for {place}, and are left out.",
        "另有超过 {count} 行与{place}并列，未列出。",
    ),
    "first place": ("first place", "第一名"),
    "last place": ("the last place", "最后一名"),
    "dates as text": (
        "This may be wrong: {column} was compared as text, not as dates.",
        "结果可能有误：{column} 是按文本而不是按日期比较的。",
    ),
    "numbers as text": (
        "This may be wrong: {column} was compared as text, not as numbers.",
        "结果可能有误：{column} 是按文本而不是按数值比较的。",
    ),
    "date format": (
        "The dates are stored in another format than the filter uses, so the period may be wrong.",
        "日期的存储格式与筛选条件不同，因此时间范围可能有误。",
    ),
    "other period": (
        "This may not be limited to “{text}”, or cover all of it.",
        "结果可能不限于“{text}”，或未涵盖其全部。",
    ),
}

ENGLISH = {f"warning.{key}": english for key, (english, _) in _WARNINGS.items()}
CHINESE = {f"warning.{key}": chinese for key, (_, chinese) in _WARNINGS.items()}
