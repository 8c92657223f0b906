import http.client
import re
import signal
import subprocess
from contextlib import closing

import psutil
import pytest
import viser
from playwright.sync_api import expect
from support.browser import (
    HOSTILE_NAME,
    browser,
    click,
    console_url,
    expect_mode,
    needs_chromium,
    open_tab,
    scene_brightness,
    upload,
)
from support.stack import RLCO, Stack
from websockets.exceptions import InvalidStatus
from websockets.sync.client import connect

from rlco_bringup.console.access import LocalServer
from rlco_bringup.resources import DEFAULT_POLICY
from rlco_msgs.msg import Command, Marker


@pytest.fixture(scope="module")
def server():
    server = LocalServer(0)
    yield server
    server.stop()


def get(server, host):
    with closing(http.client.HTTPConnection("127.0.0.1", server.get_port())) as connection:
        connection.request("GET", "/", headers={"Host": host})
        return connection.getresponse()


def open_socket(server, origin):
    url = f"ws://127.0.0.1:{server.get_port()}"
    return connect(url, origin=origin, subprotocols=[f"viser-v{viser.__version__}"], proxy=None)


def test_the_console_listens_on_loopback_only(server):
    listening = [c.laddr for c in psutil.Process().net_connections("tcp") if c.status == psutil.CONN_LISTEN]
    assert [address.ip for address in listening if address.port == server.get_port()] == ["127.0.0.1"]


def test_a_port_that_is_taken_gives_way_to_another(server):
    second = LocalServer(server.get_port())
    second.stop()
    assert second.url != server.url


@pytest.mark.parametrize(
    ("host", "status"),
    [("127.0.0.1:8080", 200), ("localhost:9000", 200), ("example.com:8080", 403), ("localhost.example.com", 403)],
)
def test_the_page_is_served_only_under_a_local_name(server, host, status):
    assert get(server, host).status == status


def test_the_page_cannot_be_framed_or_pointed_at_another_server(server):
    policy = get(server, "localhost").headers["Content-Security-Policy"]
    assert "frame-ancestors 'none'" in policy and "connect-src 'self'" in policy


@pytest.mark.parametrize("origin", ["http://example.com", "http://127.0.0.1:1", "null", "http://["])
def test_another_origin_gets_no_socket(server, origin):
    with pytest.raises(InvalidStatus, match="403"):
        open_socket(server, origin)


def test_its_own_origin_gets_a_socket(server):
    with open_socket(server, server.url) as socket:
        assert socket.recv(timeout=20)


@needs_chromium
def test_play_drives_resets_and_damps_from_the_browser():
    with subprocess.Popen([*RLCO, "play", "--port", "0"], stdout=subprocess.PIPE, text=True) as play:
        try:
            with browser() as context:
                url = console_url(play.stdout.readline())
                tab = open_tab(context, url, "walk")
                expect(tab.locator(".uplot")).to_have_count(4)
                distance = tab.locator("span", has_text="from the start").locator("b")
                tab.keyboard.type("iiiiii")
                expect(distance).to_have_text(re.compile(r"^[1-9]"))
                click(tab, "Reset")
                expect(distance).to_contain_text("0.0")
                upload(tab, HOSTILE_NAME, b"not a policy")
                expect(tab.locator(".rlco-policy")).to_contain_text(f"refused: {HOSTILE_NAME}: not a whole")
                click(tab, "DAMP")
                expect_mode(tab, "damp")
                viewer = open_tab(context, url, "damp", drawing=True)
                assert any(0.01 < (scene_brightness(viewer) > 170).mean() < 0.5 for _ in range(30))  # A pale robot.
        finally:
            play.send_signal(signal.SIGINT)
    assert play.returncode == 130


@needs_chromium
def test_an_operator_runs_the_stack_from_the_browser_and_a_closed_tab_stops_it():
    with Stack("--port", 0, headless=False) as stack, browser() as context:
        commands, markers = stack.listen(Command, "/rlco/command"), stack.listen(Marker, "/rlco/marker")
        url = stack.wait_for(lambda: console_url(stack.output()))
        assert stack.node.count_subscribers("/joint_states") == 0
        tab = open_tab(context, url, "passive")
        click(tab, "Stand")
        expect_mode(tab, "stand")
        click(tab, "Walk")
        expect_mode(tab, "walk")

        upload(tab, HOSTILE_NAME, DEFAULT_POLICY.read_bytes() + b"\x32\x01x")  # The same network, with a doc string.
        expect(tab.locator(".rlco-policy b")).to_have_text(HOSTILE_NAME)
        assert tab.locator(".rlco-policy img").count() == 0
        tab.keyboard.type("iiii")
        stack.wait_for(lambda: commands[-1][1].vx > 0.35 and stack.truth.twist.twist.linear.x > 0.3)
        assert (commands[-1][1].source, commands[-1][1].vx) == ("browser", pytest.approx(0.4))

        tab.locator("form input").fill("<b>slipped</b>")
        click(tab, "Add marker")
        assert stack.wait_for(lambda: markers)[0][1].text == "<b>slipped</b>"

        watcher = open_tab(context, url, "walk")
        tab.close()
        stack.wait_for(lambda: commands[-1][1].vx == 0)
        assert stack.status.mode == "walk"

        psutil.Process(stack.pid("teleop")).kill()
        click(watcher, "DAMP")
        assert stack.wait_for_mode("damp").reason == "damp requested"
