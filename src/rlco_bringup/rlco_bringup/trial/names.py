"""Names for new files and folders, so that nothing is overwritten."""

from itertools import count
from pathlib import Path

from rlco_policy.errors import RlcoError


def unused(folder: Path, stem: str, suffix: str = "") -> Path:
    """`stem`, or else `stem-2`, `stem-3` and so on."""
    paths = (folder / f"{stem}{f'-{number}' if number > 1 else ''}{suffix}" for number in count(1))
    return next(path for path in paths if not path.exists())


def output_path(chosen: Path | None, bag: Path, tail: str, suffix: str = "") -> Path:
    """The path that the user chose, or one beside the bag."""
    if chosen is None:
        bag = bag.resolve()
        return unused(bag.parent, (bag.name if bag.is_dir() else bag.stem) + tail, suffix)
    if chosen.exists():
        raise RlcoError(f"{chosen}: exists already; choose another --out")
    return chosen
