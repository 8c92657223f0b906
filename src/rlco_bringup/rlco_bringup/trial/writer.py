"""A rosbag2 folder being written: zstd-compressed MCAP, and `metadata.yaml` once it is closed."""

from pathlib import Path
from typing import Final, cast

from rosbags.rosbag2 import CompressionFormat, CompressionMode, StoragePlugin, Writer
from rosbags.rosbag2.storage_mcap import McapWriter
from zstandard import ZstdCompressor

from rlco_bringup.trial.topics import FORMAT, FORMAT_KEY

_ROSBAG_VERSION: Final = 8  # Humble cannot read version 9.


class BagWriter(Writer):
    """Open it with `with`, or with `open`."""

    def __init__(self, folder: Path) -> None:
        super().__init__(folder, version=_ROSBAG_VERSION, storage_plugin=StoragePlugin.MCAP)
        self.set_compression(CompressionMode.STORAGE, CompressionFormat.ZSTD)
        self.set_custom_data(FORMAT_KEY, str(FORMAT))

    def open(self) -> None:
        super().open()
        # Rosbags writes no checksum, so a flipped bit on an SD card would pass for a reading.
        cast(McapWriter, self.storage).compressor = ZstdCompressor(level=1, write_checksum=True).compress

    def flush(self) -> None:
        """What was written now survives the death of this process. Rosbags by itself holds back a megabyte."""
        storage = cast(McapWriter, self.storage)
        if storage.chunk.msgs:
            storage.close_chunk()
            storage.bio.flush()
