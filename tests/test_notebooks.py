"""Every notebook runs, is stored clean, and exports exactly the committed modules."""

import re
import shutil
import subprocess
import sys
from pathlib import Path

import nbformat
import pytest

ROOT = Path(__file__).parent.parent
NOTEBOOKS = sorted(p for p in ROOT.glob("nbs/**/*.ipynb") if ".ipynb_checkpoints" not in p.parts)
LITTER = re.compile(r"Warning:|it/s\]|s/it\]|(^|[ \"'(])/(home|opt|root|tmp|work|Users)/")


def name(path):
    return path.relative_to(ROOT / "nbs").as_posix()


def nbdev(command, *arguments, cwd):
    program = shutil.which(f"nbdev-{command}", path=Path(sys.executable).parent)
    return subprocess.run([program, *arguments], cwd=cwd, capture_output=True, text=True)


def case(path):
    marks = [pytest.mark.slow] if path.parent.name == "benchmarks" else []
    return pytest.param(path, id=name(path), marks=marks)


@pytest.mark.parametrize("path", [case(path) for path in NOTEBOOKS])
def test_notebook_runs(path):
    run = nbdev("test", str(path), "--cell-timeout", "0", cwd=ROOT)
    log = re.sub(r"\x1b\[[0-9;]*m", "", run.stdout + run.stderr)
    if run.returncode and (missing := re.search(r"^[\w.]*MissingTableError: (.+)", log, re.M)):
        pytest.skip(missing[1])
    assert run.returncode == 0, log


@pytest.mark.parametrize("path", NOTEBOOKS, ids=name)
def test_stored_outputs_are_tidy(path):
    cells = nbformat.read(path, as_version=4).cells
    outputs = [output for cell in cells for output in cell.get("outputs", [])]
    assert all(cell.get("execution_count") is None for cell in cells), "run nbdev-clean"
    for output in outputs:
        assert output.output_type != "error"
        assert output.get("name") != "stderr", output.text
        assert not LITTER.search(output.get("text") or output.data.get("text/plain", ""))


@pytest.mark.parametrize("path", NOTEBOOKS, ids=name)
def test_the_first_cell_holds_only_a_title_and_a_purpose(path):
    """nbdev turns that cell into front matter, and drops any other text from the site."""
    first = nbformat.read(path, as_version=4).cells[0].source
    assert re.fullmatch(r"# .+\n(\n> .+)+", first.strip())


def test_exports_are_in_step_with_the_notebooks(tmp_path):
    def modules(root):
        paths = root.glob("perovnb/**/*.py")
        return {p.relative_to(root): p.read_text("utf-8") for p in paths if p.name != "__init__.py"}

    shutil.copytree(ROOT / "nbs", tmp_path / "nbs")
    shutil.copy(ROOT / "pyproject.toml", tmp_path)
    run = nbdev("export", cwd=tmp_path)
    assert run.returncode == 0, run.stderr
    assert modules(tmp_path) == modules(ROOT), "run nbdev-export"
