from html.parser import HTMLParser

import numpy as np

from rlco_sim.report import Bars, Cell, Chart, Facts, Section, Series, Table, render

HOSTILE = "</text></svg><script>alert(1)</script>\"'&amp; {{ 7*7 }} $\\x$ 犬"


class Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.links, self.texts = set(), [], []
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self.links += [value for name, value in attributes if name in ("src", "href", "xlink:href")]

    def handle_data(self, data):
        self.texts.append(data.strip())


def page_of(text):
    chart = Chart(text, text, text, [Series(text, [0, 1], [1, 2])], marks=[(0.5, text)], spans=[(0, 0.2, text)])
    table = Table([text], [[text], [Cell(text, text)]])
    return render(text, text, [Section(text, [text, Facts({text: text}), table, chart, Bars(text, text, [text], [1])])])


def test_every_string_stays_text():
    hostile, plain = Page(page_of(HOSTILE)), Page(page_of("plain"))
    assert hostile.tags == plain.tags and "script" not in hostile.tags
    assert hostile.texts.count(HOSTILE) == plain.texts.count("plain") > 15


def test_a_page_is_small_and_needs_nothing_else_even_with_a_cloud_of_points():
    x, y = np.random.default_rng(0).normal(size=(2, 50_000))
    html = render("t", "s", [Section("cloud", [Chart("c", "x", "y", [Series("p", x, y, "points")])])])
    links = Page(html).links
    assert html.isascii() and len(html) < 300_000
    assert links and all(link.startswith(("#", "data:")) for link in links)


def test_missing_values_and_empty_series_still_draw():
    chart = Chart("c", "x", "y", [Series("", [], []), Series("", [0, 1], [np.nan] * 2, band=([np.nan] * 2,) * 2)])
    bars = Bars("b", "y", ["a"], [np.nan], [(np.nan, np.nan)])
    assert render("t", "s", [Section("empty", [chart, bars])]).count("<svg") == 2
