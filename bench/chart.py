"""The race as three bar charts side by side."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

import matplotlib.pyplot as plt

OURS, THEIRS, INK = "#1f6feb", "#aab2bd", "#24292f"


class Row(NamedTuple):
    name: str
    wall: float
    cpu: float
    calls: float
    tokens_in: float
    tokens_out: float
    evidence: float

    @property
    def tokens(self) -> float:
        return self.tokens_in + self.tokens_out


def draw(rows: Sequence[Row], file: Path) -> None:
    panels = [
        ("Evidence seen (more is better)", [row.evidence for row in rows], "{:.0%}"),
        ("Tokens (fewer is better)", [row.tokens / 1000 for row in rows], "{:.0f}k"),
        ("Wall time (less is better)", [row.wall for row in rows], "{:.0f} s"),
    ]
    names = [row.name for row in rows]
    plt.rcParams.update({"font.size": 10, "text.color": INK, "ytick.color": INK, "svg.hashsalt": "race"})
    axes: Any
    figure, axes = plt.subplots(1, len(panels), figsize=(10, 3.2), sharey=True, layout="constrained")
    for panel, (title, values, label) in zip(axes, panels, strict=True):
        bars = panel.barh(names, values, 0.68, color=[OURS if name.startswith("fanfold") else THEIRS for name in names])
        panel.bar_label(bars, fmt=label, padding=4)
        panel.set_title(title, loc="left", fontsize=10, fontweight="bold")
        panel.set(xticks=[], xlim=(0, max(values) * 1.22), frame_on=False)
        panel.tick_params(length=0)
    axes[0].invert_yaxis()
    caption = (
        "One research job, real web pages, a simulated model and search engine. Only fanfold checks its citations."
    )
    figure.supxlabel(caption, fontsize=9, color="#57606a")
    file.parent.mkdir(parents=True, exist_ok=True)
    figure.savefig(file, metadata={"Date": None})
