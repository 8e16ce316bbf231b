"""The README is the front page, and its links lead somewhere."""

import re
import runpy
from pathlib import Path

ROOT = Path(__file__).parent.parent
README = (ROOT / "README.md").read_text("utf-8")


def test_the_readme_is_in_step_with_the_front_page():
    text, _ = runpy.run_path(str(ROOT / "docs/readme.py"))["render"]()
    assert text == README, "run python docs/readme.py"


def test_the_readmes_links_exist():
    links = re.findall(r'(?:\]\(|src=")([^)"#]+)', README)
    assert len(links) > 20
    assert [link for link in links if not (ROOT / link).is_file()] == []
