from support.rig import Rig

from rlco_policy.bridge.watchdog import Watchdog


def first_damping(watchdog, times):
    return next(now for now in times if watchdog.step(now))


def test_it_damps_within_150_ms_of_the_last_heartbeat():
    watchdog = Watchdog()
    watchdog.on_heartbeat(Rig().stand_up().leases[-1], 10.0)
    assert 10.1 < first_damping(watchdog, (10.009 + step / 100 for step in range(100))) <= 10.15


def test_it_is_silent_until_a_bridge_has_taken_control_and_after_it_has_let_go():
    watchdog = Watchdog()
    assert not any(watchdog.step(step / 100) for step in range(100))
    watchdog.on_heartbeat(0.12, 1.0)
    watchdog.on_heartbeat(0.0, 1.02)
    assert not any(watchdog.step(1 + step / 100) for step in range(100))


def test_its_own_stall_is_excused_once_and_not_for_ever():
    watchdog = Watchdog()
    watchdog.on_heartbeat(0.12, 10.0)
    assert first_damping(watchdog, [10.01, 11.0, 11.001, 11.5]) == 11.5
