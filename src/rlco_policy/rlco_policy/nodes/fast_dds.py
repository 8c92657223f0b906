"""Keeps Fast DDS 2.14 from hanging a process that is closing its last node.

Before it deletes a participant, it waits for discovery callbacks until `steady_clock::time_point::max()`. In a build
without `pthread_cond_clockwait`, as ROS 2's wheels are, that deadline overflows. The wait then spins without releasing
its lock, so a callback that is under way can never end. When a stack stops, every node has such callbacks.
"""

import ctypes
import os

from rclpy.context import Context

_PATIENCE_S = 60
_FACTORY = "_ZN8eprosima7fastdds3dds24DomainParticipantFactory12get_instanceEv"
_LOOKUP = "_ZNK8eprosima7fastdds3dds24DomainParticipantFactory18lookup_participantEj"
_SET_LISTENER = (
    "_ZN8eprosima7fastdds3dds17DomainParticipant12set_listenerEPNS1_25DomainParticipantListenerE"
    "NSt6chrono8durationIlSt5ratioILl1ELl1EEEE"
)


def stop_discovery(context: Context) -> None:
    """Call before destroying the context's nodes. It does that wait with a deadline, and admits no more callbacks."""
    set_listener(context, None)


def set_listener(context: Context, address: int | None) -> bool:
    """Gives the context's participant another C++ `DomainParticipantListener`. False under any other middleware."""
    try:
        library = ctypes.CDLL("libfastrtps.so.2.14", os.RTLD_NOLOAD)
    except OSError:
        return False
    pointer = ctypes.c_void_p
    factory = ctypes.CFUNCTYPE(pointer)((_FACTORY, library))
    lookup = ctypes.CFUNCTYPE(pointer, pointer, ctypes.c_uint32)((_LOOKUP, library))
    replace = ctypes.CFUNCTYPE(ctypes.c_uint32, pointer, pointer, ctypes.c_int64)((_SET_LISTENER, library))
    participant = lookup(factory(), context.get_domain_id())
    return participant is not None and replace(participant, address, _PATIENCE_S) == 0
