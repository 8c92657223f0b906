"""What a trial's bag holds."""

from typing import Literal, NamedTuple

FORMAT = 1
FORMAT_KEY = "rlco_trial_format"


class Topic(NamedTuple):
    name: str
    type: str
    delivery: Literal["stream", "reliable", "latched"] = "stream"
    """A stream is read best-effort, so that its publisher never waits for the recorder."""


LOW_STATE = Topic("/lowstate", "unitree_go/msg/LowState")
LOW_CMD = Topic("/lowcmd", "unitree_go/msg/LowCmd")
JOINT_TARGET = Topic("/rlco/joint_target", "rlco_msgs/msg/JointTarget")
ODOMETRY = Topic("/odom", "nav_msgs/msg/Odometry")
MARKER = Topic("/rlco/marker", "rlco_msgs/msg/Marker", "reliable")
STATUS = Topic("/rlco/status", "rlco_msgs/msg/Status", "latched")
POLICY_STATUS = Topic("/rlco/policy_status", "rlco_msgs/msg/PolicyStatus", "latched")
POLICY_FILE = Topic("/rlco/policy_file", "rlco_msgs/msg/PolicyFile", "latched")
PARAMETERS = Topic("/rlco/parameters", "rcl_interfaces/msg/ParameterEvent", "latched")

RECORDED = (
    *(LOW_STATE, LOW_CMD, JOINT_TARGET, ODOMETRY, MARKER, STATUS, POLICY_STATUS, POLICY_FILE, PARAMETERS),
    Topic("/rlco/proprioception", "rlco_msgs/msg/Proprioception"),
    Topic("/rlco/command", "rlco_msgs/msg/Command"),
    Topic("/rlco/operator_input", "rlco_msgs/msg/OperatorInput"),
    Topic("/cmd_vel", "geometry_msgs/msg/Twist"),
    Topic("/joy", "sensor_msgs/msg/Joy"),
    Topic("/diagnostics", "diagnostic_msgs/msg/DiagnosticArray"),
    Topic("/sim/ground_truth", "nav_msgs/msg/Odometry"),
)
