"""A folder in which policy files appear, from `rlco train --publish` or by hand."""

from contextlib import suppress
from pathlib import Path


class WatchedFolder:
    """What is there at the start is not news. Polling also works on network mounts, where inotify does not."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._seen = self._scan()
        self._reported = dict(self._seen)

    @property
    def files(self) -> list[Path]:
        return sorted(self._reported)

    def poll(self) -> Path | None:
        """The newest file that is new or changed, once it has stayed the same from one poll to the next."""
        before, self._seen = self._seen, self._scan()
        settled = {path: mark for path, mark in self._seen.items() if before.get(path) == mark}
        news = [path for path, mark in settled.items() if self._reported.get(path) != mark]
        self._reported = settled
        return max(news, key=lambda path: (settled[path], path), default=None)

    def _scan(self) -> dict[Path, tuple[int, int]]:
        marks = {}
        for path in self._folder.glob("[!.]*.onnx"):
            with suppress(OSError):  # renamed away since the listing
                status = path.stat()
                marks[path] = status.st_mtime_ns, status.st_size
        return marks
