"""The robot side: a ROS-free core, and thin nodes over it in `nodes`."""

import os

# Left alone, onnxruntime sends usage reports to its maker, and without a network it holds up exit trying.
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
