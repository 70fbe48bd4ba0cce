"""What a path says of a file: whether it is code, and whether it is the product or only stands beside it."""

import re

_NOT_CODE = re.compile(
    r"\.(?:md[xc]?|markdown|rst|adoc|lock|sum|svg|png|jpe?g|gif|ico|pdf|ttf|woff2?|map|snap|csv|jsonl|log|diff|patch|min\.\w+)$"
    r"|(?:^|/)(?:(?:changelog|changes|news|history|licen[sc]e|readme|notice)(?:\.txt)?$|[\w-]+-lock\.\w+$"
    r"|(?:node_modules|vendor|third_party|\.specstory|\.entire/metadata)/)",
    re.IGNORECASE,
)
_PROMPT = re.compile(
    r"(?:^|/)(?:prompts?|templates?|skills|agents|commands)/.*\.md$|\.(?:prompt|template|tmpl)\.md$", re.IGNORECASE
)
_ASIDE = re.compile(
    r"(?:^|/)(?:_*tests?_*|specs?|e2e|testdata|fixtures|examples?|docs?)/|(?:^|/)test_|[._](?:test|spec)\.|Tests?\.\w+$"
)


def is_code(path: str) -> bool:
    """Markdown is code where it is the product: a prompt or a template, outside hidden folders and documentation."""
    if _PROMPT.search(path) and not (path.startswith(".") or is_aside(path)):
        path = path.removesuffix(".md")
    return not _NOT_CODE.search(path)


def may_carry_on(path: str) -> bool:
    """Whether behaviour may live on in a file: code, or a prompt or template in Markdown."""
    return is_code(path) or (path.endswith(".md") and is_code(path.removesuffix(".md")))


def is_aside(path: str) -> bool:
    """Whether a file is a test or an example, which may go on naming what the product has dropped."""
    return bool(_ASIDE.search(path))
