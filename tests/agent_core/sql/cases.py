from pathlib import Path


def statements(folder, *names):
    """The statements in those files, one a line."""
    lines = (
        line
        for name in names
        for line in (Path(__file__).parent / folder / f"{name}.sql").read_text("utf-8").splitlines()
    )
    return [line for line in lines if not line.startswith("--")]
