"""What code says of periods that the data covers only in part. Each message is in English, then in Chinese."""

_MESSAGES = {
    "coverage.outside": ("There is no data for that period.", "该时段没有数据。"),
    "coverage.latest": ("The latest period isn't over yet.", "最近的时段尚未结束。"),
    "coverage.unfinished": ("The period asked for isn't over yet.", "所问的时段尚未结束。"),
    "coverage.both": (
        "The {table}data runs only from {first} to {last}.",
        "{table}数据仅涵盖{first}至{last}。",
    ),
    "coverage.one_day": ("The {table}data holds only {last}.", "{table}数据仅有{last}这一天。"),
    "coverage.ends": ("The {table}data ends on {last}.", "{table}数据截至{last}。"),
    "coverage.starts": ("The {table}data starts on {first}.", "{table}数据始于{first}。"),
    "coverage.undated": ("The {table}data covers only part of that period.", "{table}数据未涵盖整个时段。"),
    "series.running": (
        "{measure}{where}{when} reached {last} {last_at}, from {first} {first_at}",
        "{when}{where}{measure}从{first_at}的{first}增至{last_at}的{last}",
    ),
    "series.other_total": ("{measure} totalled {total}", "{measure}共计{total}"),
    "series.other_two": (
        "{measure} {be} {last} {last_at} and {first} {first_at}",
        "{last_at}的{measure}为{last}，{first_at}为{first}",
    ),
    "series.other_one": ("{measure} {be} {last} {last_at}", "{last_at}的{measure}为{last}"),
}

ENGLISH = {key: english for key, (english, _) in _MESSAGES.items()}
CHINESE = {key: chinese for key, (_, chinese) in _MESSAGES.items()}
