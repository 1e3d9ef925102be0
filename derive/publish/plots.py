"""A verb's plots as pictures: by matplotlib, and for LaTeX in its own `picture` environment, which needs no package."""

import base64
from itertools import pairwise

from derive.methods.record import Plot
from derive.publish.panels import ALONE, Panel
from derive.publish.symbols import as_words

_WIDTH, _HEIGHT = 300, 150


def panel_of(plot: Plot, titled: bool = True) -> Panel:
    # A model's own words are text, whatever dollar signs they hold.
    title, across, up = (text.replace("$", r"\$") for text in (plot.title, plot.across, plot.up))
    panel = Panel(across, up, title * titled)
    for series in plot.series:
        (panel.dots if series.dots else panel.line)(
            series.points, series.label.replace("$", r"\$") * (len(plot.series) > 1)
        )
    if plot.ticks:
        panel.ticks({place: tick.replace("$", r"\$") for place, tick in enumerate(plot.ticks)})
    return panel


def picture(plot: Plot, kind: str) -> bytes:
    return panel_of(plot).rendered(kind, ALONE)


def data_address(content: bytes, kind: str) -> str:
    return f"data:image/{'svg+xml' if kind == 'svg' else kind};base64,{base64.b64encode(content).decode()}"


def latex_picture(plot: Plot) -> str:
    xs, ys = zip(*(point for series in plot.series for point in series.points), strict=True)
    left, right, bottom, top = min(xs), max(xs), min(0, *ys), max(ys)

    def at(x: float, y: float) -> str:
        return f"({(x - left) / (right - left or 1) * _WIDTH:.1f},{(y - bottom) / (top - bottom or 1) * _HEIGHT:.1f})"

    def label(x: float, y: float, anchor: str, text: str) -> str:
        return f"\\put({x:.0f},{y:.0f}){{\\makebox(0,0)[{anchor}]{{\\small {as_words(text)}}}}}"

    lines = [
        f"\\put(0,0){{\\line(1,0){{{_WIDTH}}}}}\\put(0,0){{\\line(0,1){{{_HEIGHT}}}}}",
        label(_WIDTH / 2, _HEIGHT + 12, "b", plot.title),
    ]
    ends = (plot.ticks[0], plot.ticks[-1]) if plot.ticks else (f"{left:.2g}", f"{right:.3g}")
    lines += [label(0, -4, "t", ends[0]), label(_WIDTH, -4, "t", ends[1]), label(_WIDTH / 2, -4, "t", plot.across)]
    lines += [label(-4, 0, "r", f"{bottom:.3g}"), label(-4, _HEIGHT, "r", f"{top:.3g}")]
    for number, series in enumerate(plot.series):
        # Curves after the first are dotted, each more sparsely.
        dots = ("", "[2]", "[1]")[min(number, 2)]
        mark = "\\circle{4}" if number % 2 else "\\circle*{3}"
        if series.dots:
            lines += [f"\\put{at(*point)}{{{mark}}}" for point in series.points]
        else:
            for (a, b), (c, d) in pairwise(series.points):
                long = dots and abs(c - a) > (right - left) / 20
                lines.append(f"\\qbezier{'[40]' if long else dots}{at(a, b)}{at((a + c) / 2, (b + d) / 2)}{at(c, d)}")
        y = _HEIGHT - 12 * number
        key = (
            f"\\put({_WIDTH + 18},{y}){{{mark}}}"
            if series.dots
            else f"\\qbezier{('', '[10]', '[5]')[min(number, 2)]}({_WIDTH + 10},{y})({_WIDTH + 18},{y})({_WIDTH + 26},{y})"
        )
        lines += [key, label(_WIDTH + 30, y, "l", series.label)] * (len(plot.series) > 1)
    frame = f"\\begin{{picture}}({_WIDTH + 110},{_HEIGHT + 45})(-30,-18)"
    return "\n".join(["\\begin{center}", frame, *lines, "\\end{picture}", "\\end{center}"])
