"""Hand the package metadata in settings.ini to setuptools."""

from configparser import ConfigParser
from pathlib import Path

from setuptools import find_packages, setup

settings = ConfigParser()
settings.read("settings.ini", encoding="utf-8")
package = settings["package"]


def lines(text: str) -> list[str]:
    return text.strip().splitlines()


setup(
    version=package["version"],
    license_expression=package["license"],
    long_description=Path("README.md").read_text(encoding="utf-8"),
    long_description_content_type="text/markdown",
    packages=find_packages(include=["perovnb*"]),
    package_data={"": ["*.pyi", "py.typed", "shipped/*"]},
    install_requires=lines(package["requirements"]),
    extras_require={name: lines(text) for name, text in settings["extras"].items()},
    entry_points={
        "console_scripts": lines(package["console_scripts"]),
        "nbdev": ["perovnb = perovnb._modidx:d"],
    },
)
