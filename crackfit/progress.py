"""Progress on stderr, shown on a terminal only."""

import shutil

from tqdm import tqdm


def progress_bar(total: int, unit: str, quietly: bool = False) -> tqdm:
    # tqdm's own query hides the bar on a terminal that reports no size, as those of jobs often do.
    columns, lines = shutil.get_terminal_size()
    return tqdm(
        total=total, unit=unit, ncols=columns, nrows=lines, disable=quietly or None, leave=False
    )
