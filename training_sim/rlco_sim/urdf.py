"""The URDF of the Go2, generated from the table of Go2 facts. Its collision shapes are also its visuals."""

from collections.abc import Iterable
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from rlco_policy import go2

_LIMITS = {"lower": go2.JOINT_LOWER, "upper": go2.JOINT_UPPER, "effort": go2.TORQUE_LIMIT, "velocity": go2.SPEED_LIMIT}
_COLOURS = {"shell": (0.72, 0.74, 0.78, 1.0), "rubber": (0.1, 0.1, 0.1, 1.0)}


def build_urdf() -> str:
    robot = Element("robot", name="go2")
    for name, rgba in _COLOURS.items():
        SubElement(SubElement(robot, "material", name=name), "color", rgba=_text(rgba))
    # KDL, which robot_state_publisher uses, wants a root without inertia.
    SubElement(robot, "link", name="base_link")
    _add_joint(robot, "trunk_joint", "fixed", "base_link", "trunk", go2.TRUNK.origin)
    _add_link(robot, "trunk", go2.TRUNK)
    _add_joint(robot, "imu_joint", "fixed", "base_link", "imu_link", go2.IMU_POSITION)
    SubElement(robot, "link", name="imu_link")
    for leg, links in zip(go2.LEGS, go2.LEG_LINKS, strict=True):
        _add_leg(robot, leg, links)
    indent(robot)
    return tostring(robot, encoding="unicode")


def _add_leg(robot: Element, leg: str, links: Iterable[go2.Link]) -> None:
    parent = "base_link"
    for part, link in zip(go2.LEG_PARTS, links, strict=True):
        name = f"{leg}_{part}"
        index = go2.JOINT_NAMES.index(f"{name}_joint")
        joint = _add_joint(robot, go2.JOINT_NAMES[index], "revolute", parent, name, link.origin)
        SubElement(joint, "axis", xyz=_text(link.axis))
        SubElement(joint, "limit", {key: str(values[index]) for key, values in _LIMITS.items()})
        SubElement(joint, "dynamics", damping=str(go2.JOINT_DAMPING), friction=str(go2.JOINT_FRICTION))
        _add_link(robot, name, link)
        parent = name
    _add_joint(robot, f"{leg}_foot_joint", "fixed", parent, f"{leg}_foot", go2.FOOT.position)
    foot = SubElement(robot, "link", name=f"{leg}_foot")
    _add_shape(foot, go2.Shape("sphere", (go2.FOOT.radius,), (0.0, 0.0, 0.0)), "rubber")


def _add_joint(robot: Element, name: str, kind: str, parent: str, child: str, origin: go2.Vector) -> Element:
    joint = SubElement(robot, "joint", name=name, type=kind)
    SubElement(joint, "parent", link=parent)
    SubElement(joint, "child", link=child)
    SubElement(joint, "origin", xyz=_text(origin))
    return joint


def _add_link(robot: Element, name: str, link: go2.Link) -> None:
    element = SubElement(robot, "link", name=name)
    inertial = SubElement(element, "inertial")
    SubElement(inertial, "origin", xyz=_text(link.centre_of_mass))
    SubElement(inertial, "mass", value=str(link.mass))
    moments = zip(("ixx", "iyy", "izz", "ixy", "ixz", "iyz"), map(str, link.inertia), strict=True)
    SubElement(inertial, "inertia", dict(moments))
    for shape in link.shapes:
        _add_shape(element, shape, "shell")


def _add_shape(link: Element, shape: go2.Shape, colour: str) -> None:
    whole = [2 * half for half in shape.size]
    size = {"size": _text(whole)} if shape.kind == "box" else {"radius": str(shape.size[0])}
    if shape.kind == "cylinder":
        size["length"] = str(whole[1])
    visual, collision = SubElement(link, "visual"), SubElement(link, "collision")
    for element in (visual, collision):
        SubElement(element, "origin", xyz=_text(shape.position), rpy=_text((*shape.roll_pitch, 0.0)))
        SubElement(SubElement(element, "geometry"), shape.kind, size)
    SubElement(visual, "material", name=colour)


def _text(numbers: Iterable[float]) -> str:
    return " ".join(map(str, numbers))
