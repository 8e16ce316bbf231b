"""Build the site into _docs/ from the notebooks' stored outputs: `python docs/build.py`."""

import re
import shutil
import subprocess
import sys
from pathlib import Path

import griffe

ROOT = Path(__file__).resolve().parent.parent
PACKAGES = {
    "evidence": "Mass functions, rules of combination and decisions.",
    "density": "Kernels, bandwidths and the density estimator.",
    "learn": "Classifiers, genetic search and evaluation, for any table.",
    "chemistry": "Formulas, sites, charges, radii and geometry.",
    "models": "Training tables, site-kernel regression and the perovskite models.",
    "use": "Prediction, screening, explanation, structures and the command line.",
    "data": "The public tables, and your own files.",
    "display": "Figure style, sliders and progress bars.",
}
# Quarto links these two from a CDN on any page with HTML output, for widgets. No page has one.
WIDGET_SCRIPTS = re.compile(
    r'<script src="https://[^"]*/(?:require|jquery)\.min\.js"[^>]*></script>'
    r"|<script type=\"application/javascript\">define\('jquery'.*?</script>"
)


def signature(thing):
    """The call as a user types it, with a line for each parameter if it is long."""
    parts, starred = [], False
    for each in thing.parameters:
        if each.name in ("self", "cls"):
            continue
        if each.kind.name == "keyword_only" and not starred:
            parts.append("*")
        starred |= each.kind.name in ("keyword_only", "var_positional")
        stars = {"var_positional": "*", "var_keyword": "**"}.get(each.kind.name, "")
        annotation = f": {each.annotation}" if each.annotation else ""
        default = f" = {each.default}" if each.required is False and not stars else ""
        parts.append(f"{stars}{each.name}{annotation}{default}")
    result = f" -> {thing.returns}" if thing.is_function and thing.returns else ""
    line = f"{thing.name}({', '.join(parts)}){result}"
    if len(line) <= 88:
        return line
    return f"{thing.name}(\n" + "".join(f"    {part},\n" for part in parts) + f"){result}"


def docstring(thing):
    """A numpydoc docstring as Markdown blocks."""
    for section in thing.docstring.parse("numpy", warnings=False) if thing.docstring else ():
        if section.kind.name == "text":
            yield section.value
            continue
        yield f"**{section.kind.name.capitalize()}**"
        for item in section.value:
            term = ": ".join(str(part) for part in (item.name, item.annotation) if part)
            yield f"`{term}`\n: {' '.join(item.description.split())}"


def entry(thing, path, level):
    """A function, constant or class, the last with its public methods and properties."""
    name = ".".join(path.split(".")[3:])  # A method's heading names its class.
    yield f"{'#' * level} `{name}` {{#{path}}}"
    if thing.is_attribute and "property" not in thing.labels:
        value = str(thing.value)
        yield f"```python\n{thing.name} = {value if len(value) < 200 else '...'}\n```"
    elif not thing.is_attribute:
        yield f"```python\n{signature(thing)}\n```"
    yield from docstring(thing)
    for member in thing.all_members.values() if thing.is_class else ():
        if not member.name.startswith("_") and (member.is_function or member.docstring):
            yield from entry(member, f"{path}.{member.name}", level + 1)


def write_page(name, title, description, blocks):
    header = f'---\ntitle: "{title}"\ndescription: "{description}"\ntoc-depth: 3\n---'
    (ROOT / f"nbs/api/{name}.qmd").write_text("\n\n".join([header, *blocks]) + "\n", "utf-8")


def write_reference():
    """One page for each sub-package and one for the top level, from the exported docstrings."""
    (ROOT / "nbs/api").mkdir(exist_ok=True)
    library = griffe.load("perovnb", search_paths=[ROOT])
    for package, purpose in PACKAGES.items():
        blocks = []
        for name, module in sorted(library[package].modules.items()):
            if module.is_alias:
                continue
            blocks += [f"## `{name}` {{#{module.path}}}", *docstring(module)]
            blocks.append(
                f"Import from `{module.path}`. [Lesson and source](../{package}/{name}.ipynb)."
            )
            for member in module.members.values():
                if member.is_exported:
                    blocks += entry(member, member.path, 3)
        write_page(package, f"perovnb.{package}", purpose, blocks)

    def table(module):
        rows = ["| Name | Purpose |", "|---|------|"]
        for name, member in module.members.items():
            if member.is_alias and member.target_path.count(".") > 2:
                link = f"{member.target_path.split('.')[1]}.qmd#{member.target_path}"
                rows.append(f"| [`{name}`]({link}) | {member.docstring.lines[0]} |")
        return "\n".join(rows)

    packages = "\n".join(
        f"- [`perovnb.{name}`]({name}.qmd): {text}" for name, text in PACKAGES.items()
    )
    blocks = ["## `perovnb`", table(library), "## `perovnb.datasets`", table(library["datasets"])]
    write_page(
        "index",
        "The top level",
        "The names that most work needs.",
        [*blocks, "## Sub-packages", packages],
    )


def main():
    if not shutil.which("quarto"):  # Left to itself, nbdev would install it with sudo.
        sys.exit("Quarto is not on PATH. Install it from quarto.org or conda-forge.")
    write_reference()
    shutil.copyfile(ROOT / "_quarto.yml", ROOT / "nbs/_quarto.yml")
    nbdev_docs = shutil.which("nbdev-docs", path=Path(sys.executable).parent)
    subprocess.run([nbdev_docs, "--n-workers", "1"], cwd=ROOT, check=True)
    for page in ROOT.glob("_docs/**/*.html"):
        page.write_text(WIDGET_SCRIPTS.sub("", page.read_text("utf-8")), "utf-8")
    print("Built. To read it: python -m http.server --bind 127.0.0.1 --directory _docs")


if __name__ == "__main__":
    main()
