"""The glossary's terms, which docs/glossary.md holds."""

import re
from functools import cache

from tlcore.home import APP_FOLDER


@cache
def definitions() -> dict[str, str]:
    page = (APP_FOLDER / "docs" / "glossary.md").read_text(encoding="utf-8")
    return dict(re.findall(r"^## (.+)\n\n((?:.+\n)+)", page, re.MULTILINE))
