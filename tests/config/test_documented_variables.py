import re

from tests.service import ROOT

VARIABLE = r"\b(?:AVS_[A-Z_]+|[A-Z]+(?:_BASE)?_URL)\b"


def test_the_manual_lists_exactly_the_variables_that_are_read():
    source = "".join(path.read_text() for path in (ROOT / "config").rglob("*.py"))
    read = set(re.findall(rf'(?:env\.\w+|environ\.get)\(\s*"({VARIABLE})"', source))

    assert set(re.findall(VARIABLE, (ROOT / "docs/configuration.md").read_text())) == read
