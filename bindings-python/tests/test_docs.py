"""The examples and the docs' snippets run."""

import re
import subprocess
import sys

import pytest
from support import PATIENCE, ROOT


def run(program, folder):
    subprocess.run([sys.executable, "-c", program], cwd=folder, check=True, timeout=PATIENCE)


@pytest.mark.parametrize(
    "page", ["README.md", "docs/python.md", "docs/policy.md", "docs/browsers.md", "docs/playwright.md"]
)
def test_the_snippets_run(page, tmp_path):
    snippets = re.findall(r"^```python\n(.*?)^```", (ROOT / page).read_text(encoding="utf-8"), re.M | re.S)
    assert snippets
    for snippet in snippets:
        run(snippet, tmp_path)


@pytest.mark.parametrize("name", ["first_click.py", "two_tabs.py"])
def test_an_example_runs(name, tmp_path):
    run((ROOT / "examples/python" / name).read_text(encoding="utf-8"), tmp_path)
