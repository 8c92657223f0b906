"""Files that are installed with the package."""

from pathlib import Path

_PACKAGE = Path(__file__).resolve().parent
DEFAULT_POLICY = (_PACKAGE / "policies").resolve() / "default.onnx"
RVIZ_CONFIG = (_PACKAGE / "rviz").resolve() / "go2.rviz"
LOOPBACK_PROFILE = _PACKAGE / "config" / "fastdds_loopback.xml"
