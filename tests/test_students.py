"""Student copies hold no solution, run as they are, and overwrite nothing."""

import subprocess
import sys
from pathlib import Path

import nbformat
import pytest

from perovnb.use.students import main, write_student_copies

NBS = Path(__file__).parent.parent / "nbs"


def python(*arguments, cwd):
    return subprocess.run([sys.executable, *arguments], cwd=cwd, capture_output=True, text=True)


@pytest.fixture(scope="module")
def students(tmp_path_factory):
    folder = tmp_path_factory.mktemp("class") / "students"
    run = python("-m", "perovnb.use.students", folder, cwd=NBS.parent)
    assert run.returncode == 0, run.stderr
    return folder


@pytest.fixture
def course(tmp_path):
    (tmp_path / "nbs").mkdir()
    (tmp_path / "nbs/mass.ipynb").write_bytes((NBS / "evidence/mass.ipynb").read_bytes())
    return tmp_path / "nbs"


def test_the_answer_to_every_exercise_goes_and_all_else_stays(students):
    exercises = 0
    for path in NBS.rglob("*.ipynb"):
        if ".ipynb_checkpoints" in path.parts:
            continue
        copy = nbformat.read(students / path.relative_to(NBS), as_version=4)
        nbformat.validate(copy)
        asked = False
        for before, after in zip(nbformat.read(path, 4).cells, copy.cells, strict=True):
            if asked:
                assert (after.source, after.outputs, after.metadata) == ("# Your answer", [], {})
            else:
                assert after == before, path
            asked = before.cell_type == "markdown" and "### Exercise " in before.source
            exercises += asked
    assert exercises > 50


def test_no_cell_needs_a_name_from_a_solution(students):
    run = python("-m", "ruff", "check", "--isolated", "--select", "F821", ".", cwd=students)
    assert run.returncode == 0, run.stdout


def test_a_copy_runs_away_from_the_clone(students):
    cells = nbformat.read(students / "evidence/rules.ipynb", as_version=4).cells
    script = "\n".join(cell.source for cell in cells if cell.cell_type == "code")
    run = python("-c", script, cwd=students)
    assert run.returncode == 0, run.stderr


def test_a_second_run_adds_new_lessons_and_keeps_earlier_work(course, tmp_path, capsys):
    (mine,), _ = write_student_copies(tmp_path / "out", course)
    mine.write_text("my answers")
    (course / "new.ipynb").write_bytes((course / "mass.ipynb").read_bytes())
    main([str(tmp_path / "out"), "--source", str(course)])
    assert "1 written, 1 already there" in capsys.readouterr().out
    assert mine.read_text() == "my answers"
    assert (tmp_path / "out/new.ipynb").exists()


@pytest.mark.parametrize("folder", [".", "copies", "../nbs"])
def test_a_folder_among_the_originals_is_refused(course, folder):
    before = (course / "mass.ipynb").read_bytes()
    with pytest.raises(ValueError, match="among the originals"):
        write_student_copies(course / folder, course)
    assert [path.read_bytes() for path in course.iterdir()] == [before]


@pytest.mark.parametrize("content", [b"", b"[]", b"{}", b'{"cells": [1]}', b"\xff\xfe\xfd"])
def test_a_damaged_notebook_is_named_before_anything_is_written(course, tmp_path, content):
    (course / "torn.ipynb").write_bytes(content)
    with pytest.raises(ValueError, match=r"torn\.ipynb is not a notebook"):
        write_student_copies(tmp_path / "out", course)
    assert not (tmp_path / "out").exists()


def test_outside_a_clone_the_command_says_what_it_needs(tmp_path):
    run = python("-m", "perovnb.use.students", "students", cwd=tmp_path)
    assert run.returncode == 1
    assert run.stderr == "There are no notebooks in nbs; name the nbs folder of a clone.\n"
