"""The ring of policies that the next-policy button goes round."""

from pathlib import Path

MAX_KEPT = 8


class Shelf:
    """The first policy, the latest few that were swapped in, and then the watched folder's, each by its name."""

    def __init__(self, name: str, data: bytes) -> None:
        self.current = name
        self._kept = {name: data}

    def add(self, name: str, data: bytes) -> None:
        self._kept[name] = data
        if len(self._kept) > MAX_KEPT:
            del self._kept[list(self._kept)[1]]

    def turn(self, files: list[Path]) -> tuple[str, bytes | Path] | None:
        """The next policy, if there is another. The ring turns even if that is then refused, so no file blocks it."""
        ring: dict[str, bytes | Path] = {**self._kept, **{path.name: path for path in files}}
        names = list(ring)
        following = names[(names.index(self.current) + 1) % len(names) if self.current in ring else 0]
        if following == self.current:
            return None
        self.current = following
        return following, ring[following]
