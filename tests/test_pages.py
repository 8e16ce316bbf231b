"""The sidebar holds every notebook, in the order of the course."""

import re
from pathlib import Path

import nbformat
import yaml

ROOT = Path(__file__).parent.parent
SIDEBAR = yaml.safe_load((ROOT / "_quarto.yml").read_text("utf-8"))["website"]["sidebar"]


def pages(item):
    if isinstance(item, str):
        return [item]
    if "href" in item:
        return [item["href"]]
    return [page for each in item["contents"] for page in pages(each)]


def test_the_sidebar_lists_every_notebook_once():
    notebooks = [
        path.relative_to(ROOT / "nbs").as_posix()
        for path in ROOT.glob("nbs/**/*.ipynb")
        if ".ipynb_checkpoints" not in path.parts
    ]
    assert sorted(page for page in pages(SIDEBAR) if page.endswith(".ipynb")) == sorted(notebooks)


def test_the_sidebar_starts_with_the_path_of_the_course():
    text = "\n".join(cell.source for cell in nbformat.read(ROOT / "nbs/course.ipynb", 4).cells)
    steps = re.findall(r"^\| \d+\. .*", text, re.MULTILINE)
    path = re.findall(r"\]\((\S+\.ipynb)\)", "\n".join(steps))
    lessons = [page for page in pages(SIDEBAR["contents"][1]) if "/" in page]
    assert len(lessons) > 30
    assert path[: len(lessons)] == lessons
