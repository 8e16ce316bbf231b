"""The release as a stranger meets it: sdist, wheel, fresh environment, no tables, no network."""

import csv
import os
import shutil
import socket
import subprocess
import sys
import sysconfig
import venv
import zipfile
from configparser import ConfigParser
from functools import partial
from pathlib import Path

import pytest

pytestmark = pytest.mark.wheel

ROOT = Path(__file__).parent.parent
# Python runs this at start-up. The log catches an attempt even if its error is swallowed.
NO_NETWORK = """
import os, sys

def refuse(event, arguments):
    if event in ("socket.connect", "socket.getaddrinfo", "socket.gethostbyname", "socket.sendto"):
        with open(os.environ["NETWORK_LOG"], "a") as log:
            print(event, arguments, file=log)
        raise OSError("the network is off")

sys.addaudithook(refuse)
"""
METHOD = """
from perovnb import EvidenceClassifier, GeneticKDEClassifier
from perovnb.datasets import load_iris
from perovnb.learn import NetworkClassifier, evaluate, plot_pearson, shap_values

X, y = load_iris()
models = {
    "evidence": EvidenceClassifier(),
    "genetic": GeneticKDEClassifier(generations=3, random_state=0),
    "network": NetworkClassifier(random_state=0),
}
found = evaluate(models, X, y, fitted=True)
assert found.summary()["accuracy", "mean"].min() > 0.9
assert shap_values(found.fitted["genetic"][0], X[:2], "setosa", X).values.sum() > 0
plot_pearson(X).figure.savefig("pearson.png")
"""


def run(*command, **options):
    done = subprocess.run(command, capture_output=True, encoding="utf-8", **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    """The wheel that `build` makes from the sdist, from a copy without earlier builds' files."""
    source = tmp_path_factory.mktemp("release") / "source"
    leftovers = shutil.ignore_patterns(".*", "*.egg-info", "build", "dist", "_docs", "_proc")
    shutil.copytree(ROOT, source, ignore=leftovers)
    run(sys.executable, "-m", "build", cwd=source)
    (path,) = source.glob("dist/*.whl")
    return path


def lowest_versions():
    settings = ConfigParser()
    settings.read(ROOT / "settings.ini", encoding="utf-8")
    requirements = settings["package"]["requirements"].split()
    assert all(">=" in each for each in requirements), "every requirement needs a floor"
    return [each.replace(">=", "==") for each in requirements]


OLD_WHEELS = pytest.mark.skipif(sys.version_info >= (3, 13), reason="they predate this Python")


@pytest.fixture(scope="module", params=["newest", pytest.param("lowest", marks=OLD_WHEELS)])
def scripts(request, wheel, tmp_path_factory):
    """The folder of programs of an environment that holds only the wheel and its requirements.

    The lowest versions are there first, as a user's own would be, and the wheel must leave them be.
    """
    home = tmp_path_factory.mktemp("environment")
    venv.create(home, with_pip=True)
    folder = Path(sysconfig.get_path("scripts", "venv", {"base": home}))
    pip = partial(run, folder / "python", "-m", "pip")
    if request.param == "lowest":
        pip("install", "--no-compile", *lowest_versions())
    before = set(pip("freeze").splitlines())
    pip("install", "--no-compile", wheel)
    if before:
        (change,) = before ^ set(pip("freeze").splitlines())
        assert change.startswith("perovnb")
    return folder


@pytest.fixture
def offline(scripts, tmp_path):
    """Runs an installed program in an empty home, and fails if that reaches for the network."""
    log = tmp_path / "network.log"
    (tmp_path / "startup").mkdir()
    (tmp_path / "startup/sitecustomize.py").write_text(NO_NETWORK)
    settings = {key: value for key, value in os.environ.items() if key != "PEROVNB_DATA"}
    settings |= dict.fromkeys(("HOME", "XDG_CACHE_HOME", "LOCALAPPDATA"), str(tmp_path))
    settings |= {"PYTHONPATH": str(tmp_path / "startup"), "NETWORK_LOG": str(log)}

    def program(name, *arguments):
        output = run(scripts / name, *arguments, cwd=tmp_path, env=settings)
        assert not log.exists(), log.read_text()
        return output

    return program


def test_the_wheel_ships_a_small_model_and_no_table(wheel):
    with zipfile.ZipFile(wheel) as archive:
        sizes = {each.filename: each.file_size for each in archive.infolist()}
    models = {Path(name).stem: size for name, size in sizes.items() if "/shipped/" in name}
    assert set(models) == {"perovskites"}
    assert sum(models.values()) <= 15_000_000
    assert not [name for name in sizes if name.endswith((".csv", ".data", ".ipynb"))]


def test_the_installed_package_does_a_days_work_offline(offline, scripts, tmp_path):
    """One test, so that one worker installs the environment."""
    table = offline("perovnb", "predict", "Cs2NaYCl6", "Ba2YNbO6", "SrTiO3", "--output", "-")
    rows = list(csv.DictReader(table.splitlines()))
    assert [row["family"] for row in rows] == ["halide_double", "oxide_double", "oxide"]
    assert rows[0]["verdict"] == "stable"
    assert "Cs2AgBiBr6" in offline("perovnb", "explain", "Cs2AgBiBr6")
    assert "_cell_length_a" in offline("perovnb", "cif", "SrTiO3")
    offline("perovnb", "screen", "halide_double", "--A", "Cs", "--X", "Cl", "--output", "all.xlsx")

    work = f"""
from pathlib import Path

import perovnb
from perovnb import PerovskiteModel, explain, predict, screen, structure

assert Path(perovnb.__file__).is_relative_to({str(scripts.parent)!r})
assert abs(predict("SrTiO3").a_pc[0] - {rows[2]["a_pc"]}) < 1e-3
assert len(predict(Path("all.xlsx"))) > 100
assert "<img" in explain("Cs2AgBiI6")._repr_html_()
assert structure("CaTiO3").composition.reduced_formula == "CaTiO3"

found = screen("halide_double", B=["Na", "Ag", "Al", "Sc", "Y", "Bi"], A=["K", "Rb", "Cs"])
assert found.forms[0] == "yes" and found.verdict[0] == "stable"
made_up = found[["formula"]].assign(e_hull=4 * (found.tolerance_factor - 1) ** 2)
made_up = made_up.sample(frac=1, random_state=0)
train, test = made_up[:70], made_up[70:]
PerovskiteModel("halide_double").fit(train).save("mine.npz")
errors = predict(test.formula, model=PerovskiteModel.load("mine.npz")).e_hull - test.e_hull
assert errors.abs().mean() < (test.e_hull - train.e_hull.mean()).abs().mean() / 2
"""
    offline("python", "-c", work)
    offline("python", "-c", METHOD)
    offline("perovnb", "sweep", "Ba1-xSrxTiO3", "--plot", "line.png")
    offline("perovnb", "screen", "halide_vacancy", "--plot", "gaps.png")
    assert "Cs2NaYCl6" in offline("perovnb", "predict", "Cs2NaYCl6", "--model", "mine.npz")

    # The guard does notice a connection, here to a socket of our own.
    with socket.create_server(("127.0.0.1", 0)) as server:
        connect = f"import socket; socket.create_connection({server.getsockname()})"
        with pytest.raises(AssertionError, match="the network is off"):
            offline("python", "-c", connect)
    assert (tmp_path / "network.log").exists()
