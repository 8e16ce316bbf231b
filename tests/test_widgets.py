"""The lessons' JupyterLab widgets, which a plain run of the notebooks leaves out."""

import inspect
from pathlib import Path

import matplotlib.pyplot as plt
import nbformat
import pytest

NBS = Path(__file__).parent.parent / "nbs"


@pytest.mark.parametrize("lesson", ["density/estimator", "evidence/combination", "learn/iris92"])
def test_widget_works_at_both_ends_of_its_sliders(lesson, monkeypatch):
    plt.switch_backend("agg")
    monkeypatch.setattr("perovnb.display.sliders.slider", lambda *_, **__: plt.close("all"))
    names = {"__name__": "lesson"}
    cells = nbformat.read(NBS / f"{lesson}.ipynb", as_version=4).cells
    code = [cell.source for cell in cells if cell.cell_type == "code"]
    last = next(i for i, source in enumerate(code) if "@interact" in source)
    exec("\n".join(code[: last + 1]), names)
    (moved,) = (f for f in names.values() if inspect.isfunction(f) and hasattr(f, "widget"))
    for end, place in (("min", 0), ("max", -1)):
        settings = {
            each.description: each.options[place]
            if hasattr(each, "options")
            else getattr(each, end)
            for each in moved.widget.kwargs_widgets
        }
        plt.close("all")
        assert moved(**settings) is not None or plt.get_fignums()
    plt.close("all")
