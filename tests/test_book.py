"""The book: its binding, on two short chapters, and the course's figures."""

import re
import shutil
import subprocess

import numpy
import pytest
from derive.proofs.figures import FIGURES

import derive
from derive.handouts.book import typesetters, write_book


def test_chapters_are_bound_alone_and_together_after_a_pdf_was_set(tmp_path):
    derive.moments("X ~ Poisson(2)").save(tmp_path / "first.pdf")
    texts = ["proof serial-mle-mse\nfigure convolution-region", "proof serial-moments"]
    sources = [tmp_path / f"0{number}-part.md" for number in (1, 2)]
    for path, calls in zip(sources, texts, strict=True):
        path.write_text(f"---\ntitle: Part\n---\n## Why\n\nA note.[^a]\n\n```derive\n{calls}\n```\n\n[^a]: Here.\n")
    progress, folder = [], tmp_path / "out"
    with typesetters() as pool:
        assert pool.context.get_start_method() == "spawn"
        book = write_book(sources, folder, pool, lambda done, total: progress.append(done / total))
    assert {path.name for path in book.written} == {
        stem + suffix for stem in ("01-part", "02-part", "course") for suffix in (".tex", ".pdf", ".html")
    }
    assert progress == sorted(progress) and (progress[0], progress[-1]) == (0, 1)
    page = (folder / "course.html").read_text("utf-8")
    proved = sum(map(int, re.findall(r"Steps: (\d+) proved", page)))
    assert f"Of these, {proved} are proved" in page and book.tally["proved"] == proved
    anchors = re.findall(r' id="(.*?)"', page)
    assert len(anchors) == len(set(anchors)) and set(re.findall(r'href="#(.*?)"', page)) <= set(anchors)
    assert "Derivation 2.1" in page and "Contents" in page
    if shutil.which("pdflatex"):
        assert (
            subprocess.run(["pdflatex", "-halt-on-error", "-interaction=batchmode", "course"], cwd=folder).returncode
            == 0
        )


def said(drawing):
    return " ".join(
        text
        for panel in drawing.panels
        for text in (*(t.get_text() for t in panel.axes.texts), *panel.axes.get_legend_handles_labels()[1])
    )


# What some figures must have computed.
LABELS = {
    "chi-square-tail": ["12.59", "0.1165", "0.0498"],
    "cdf-transform": ["7.36", "0.691", "21.99", "0.015"],
    "interval-coverage": ["5 of 80"],
    "newton-steps": ["0.0357"],
    "smooth-likelihoods": ["= 0.4", "= 3"],
    "two-errors": ["0.05", "0.20"],
}


@pytest.mark.parametrize("name", FIGURES)
def test_a_figure_is_computed(name):
    drawing = FIGURES[name].build()
    lines = [line.get_xydata() for panel in drawing.panels for line in panel.axes.lines]
    assert all(panel.axes.lines for panel in drawing.panels) and all(numpy.isfinite(line).all() for line in lines)
    assert all(label in said(drawing) for label in LABELS.get(name, ()))
    if name == "poll-update":
        x, y = drawing.panels[1].axes.lines[0].get_data()
        assert numpy.dot(x, y) / sum(y) == pytest.approx(13 / 31) and numpy.mean(y) == pytest.approx(1, 0.01)


def test_a_model_as_numbers():
    law = derive.Numeric("X ~ Beta(3, 2)")
    assert (law.density(0.5), law.density(2), law.value("E[X]")) == pytest.approx((1.5, 0, 0.6))
    assert derive.Numeric("X ~ ChiSquared(6)").quantile(0.95) == pytest.approx(12.591587)
    assert derive.Numeric("X ~ Binomial(5, p)").function("P(X > 4)", "p")(0.5) == pytest.approx(1 / 32)
    with pytest.raises(derive.InputError, match="`a` needs a value"):
        derive.Numeric("X ~ Beta(a, 2)").density(0.5)
