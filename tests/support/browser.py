"""Headless Chromium, found on PATH, looking at the console."""

import io
import re
import shutil
from contextlib import contextmanager

import numpy as np
import pytest
from PIL import Image
from playwright.sync_api import expect, sync_playwright

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
needs_chromium = pytest.mark.skipif(not CHROMIUM, reason="Chromium is not on PATH")
HOSTILE_NAME = "<img src=x onerror=alert(1)>{1+1}.onnx"
_FLAGS = "--enable-unsafe-swiftshader --disable-quic --disable-background-networking --disable-component-update"
# WebGL runs in software here, and would take both cores from the nodes. So a tab draws only if it is to be looked at.
_DRAW_ON_DEMAND = """
window.requestAnimationFrame = draw => setTimeout(() => draw(performance.now()), 200);
window.cancelAnimationFrame = clearTimeout;
for (const name of ["drawArrays", "drawElements", "clear", "blitFramebuffer"]) {
    const draw = WebGL2RenderingContext.prototype[name];
    WebGL2RenderingContext.prototype[name] = function (...args) { if (window.drawing) draw.apply(this, args); };
}"""
expect.set_options(timeout=30_000)


def console_url(output):
    return (found := re.search(r"Console: (http://127\.0\.0\.1:\d+)", output)) and found[1]


@contextmanager
def browser():
    """The page may fetch nothing from elsewhere, and raise nothing."""
    with sync_playwright() as playwright:
        chromium = playwright.chromium.launch(executable_path=CHROMIUM, args=_FLAGS.split())
        context = chromium.new_context(viewport={"width": 900, "height": 900}, device_scale_factor=0.5)
        context.add_init_script(_DRAW_ON_DEMAND)
        requests, errors = [], []
        context.on("request", lambda request: requests.append(request.url))
        context.on("weberror", lambda error: errors.append(error.error))
        yield context
        chromium.close()
    assert not errors
    assert all(url.removeprefix("blob:").startswith(("http://127.0.0.1:", "data:")) for url in requests)


def open_tab(context, url, mode, drawing=False):
    tab = context.new_page()
    if drawing:
        tab.add_init_script("window.drawing = true")
    tab.goto(f"{url}/?fixedDpr=0.25")
    expect_mode(tab, mode)
    return tab


def expect_mode(tab, mode):
    expect(tab.get_by_role("heading", level=2)).to_have_text(mode)


def click(tab, label):
    tab.get_by_role("button", name=label, exact=True).dispatch_event("click")


def upload(tab, name, data):
    tab.locator("input[type=file]").set_input_files({"name": name, "mimeType": "application/x-onnx", "buffer": data})


def scene_brightness(tab):
    """Of each pixel between the two panels, 0 to 255."""
    tab.wait_for_timeout(400)
    picture = tab.screenshot(clip={"x": 320, "y": 300, "width": 200, "height": 300})
    return np.array(Image.open(io.BytesIO(picture)).convert("L"))
