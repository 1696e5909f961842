"""A report's figures, all in one look."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from matplotlib.figure import Figure

from dialcli.files import staged


@contextmanager
def figure_at(path: Path, size: tuple[float, float] = (7.2, 4)) -> Iterator[Figure]:
    """Yield a figure to draw on, and then save it. Whatever is drawn with a label gets into the legend."""
    yield (figure := Figure(figsize=size, layout="constrained"))
    for axes in figure.axes:
        axes.spines[["top", "right"]].set_visible(False)
    if any(axes.get_legend_handles_labels()[0] for axes in figure.axes):
        figure.legend(loc="outside right upper", frameon=False, fontsize="small")
    with staged(path) as building:
        figure.savefig(building, dpi=100)
