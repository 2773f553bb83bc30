"""The manual's examples run, and print what it says."""

import doctest
import re
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
README = (ROOT / "README.md").read_text(encoding="utf-8")


def test_the_readmes_python_session():
    (session,) = re.findall(r"```pycon\n(.*?)```", README, re.S)
    result = doctest.DocTestRunner().run(doctest.DocTestParser().get_doctest(session, {}, "README", None, 0))
    assert result.attempted > 2 and not result.failed


def test_the_readmes_command():
    source, expected = re.search(r'\$ echo "(.*)" \| run_scripts/translate.sh\n(.*\n)', README).groups()
    command = [sys.executable, "-m", "modeling_synnat", "translate"]
    assert subprocess.run(command, input=source, capture_output=True, text=True).stdout == expected


@pytest.mark.parametrize("name", ["translating.md", "transformers.md"])
def test_a_pages_examples(name):
    page = (ROOT / "docs" / name).read_text(encoding="utf-8")
    for example in re.findall(r"```python\n(.*?)```", page, re.S):
        *steps, last = example.splitlines()
        exec("\n".join(steps), names := {})
        assert re.search("station|rain", eval(last, names)[0])


@pytest.mark.parametrize(
    "page", [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))], ids=lambda page: page.name
)
def test_links_lead_somewhere(page):
    prose = re.sub(r"`[^`\n]*`", "", page.read_text(encoding="utf-8"))
    for name, anchor in re.findall(r"\]\((?!https:)([^)#]*)#?([^)]*)\)", prose):
        target = page.parent / name if name else page
        assert target.exists()
        assert not anchor or f"#-{anchor}\n" in target.read_text(encoding="utf-8").lower().replace(" ", "-")
