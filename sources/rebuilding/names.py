"""File names, and the extensions that go with languages."""

import posixpath
import re

# A language's usual extension comes first.
_LANGUAGES = {
    "python py": "py pyi",
    "javascript js node": "js mjs cjs jsx",
    "typescript ts": "ts tsx mts",
    "jsx react": "jsx js tsx",
    "tsx": "tsx ts",
    "json jsonc json5 jsonl": "json jsonc jsonl ipynb geojson",
    "yaml yml": "yaml yml",
    "markdown md document": "md mdc mdx",
    "bash sh shell zsh": "sh bash zsh env",
    "powershell ps1 pwsh": "ps1 psm1",
    "bat batch cmd": "bat cmd",
    "html": "html htm vue svelte ejs j2",
    "xml": "xml svg csproj plist xaml",
    "ini cfg conf properties": "ini cfg conf properties service env",
    "text txt plaintext plain": "txt csv tsv env conf cfg ini",
    "rust rs": "rs",
    "ruby rb": "rb",
    "go golang": "go",
    "c": "c h",
    "cpp c++": "cpp cc hpp h ino",
    "csharp cs c#": "cs",
    "kotlin kt": "kt kts",
    "hcl terraform tf": "tf hcl tfvars",
    "mermaid": "mmd",
    "latex tex": "tex",
    "perl": "pl",
    "vba vb": "bas vb vbs",
}
_OWN_NAME = "css scss sql toml java php swift dart lua r scala csv tsv svg vue svelte graphql proto prisma gradle env"
EXTENSIONS = {name: suffixes.split() for names, suffixes in _LANGUAGES.items() for name in names.split()}
EXTENSIONS |= {name: [name] for name in _OWN_NAME.split()}

_BINARY = "xlsx xls docx doc pptx pdf zip gz png jpg jpeg gif mp3 mp4 wav parquet db sqlite pkl"
_SUFFIXES = {suffix for suffixes in EXTENSIONS.values() for suffix in suffixes} | set(_BINARY.split())
_WHOLE_NAMES = re.compile(r"Dockerfile|Makefile|Procfile|Gemfile|Jenkinsfile|\.[a-z]+(?:ignore|rc)|\.env(?:\.\w+)?")
_PRODUCTS = re.compile(r"(?i:node|next|nuxt|vue|react|express|chart|three|d3|p5|angular|nest)\.js")
_PATH = re.compile(r"(?:[A-Za-z]:)?[\w.~/\\@\[\]+-]{1,260}")


def suffix_of(name: str) -> str:
    return posixpath.basename(name).rpartition(".")[2].lower() if "." in name else ""


def is_file_name(word: str) -> bool:
    if not _PATH.fullmatch(word) or _PRODUCTS.fullmatch(word) or word.startswith("//"):
        return False
    base = posixpath.basename(word.replace("\\", "/"))
    return bool(_WHOLE_NAMES.fullmatch(base)) or (suffix_of(base) in _SUFFIXES and base.rfind(".") > 0)


def suits(language: str, name: str) -> bool:
    """False when a block in this language cannot be that file, as with the command that runs it."""
    if language in ("diff", "patch", "console", "output", "log"):
        return False
    if suffix_of(name) not in _SUFFIXES:
        return language not in ("bash", "sh", "shell", "zsh") or posixpath.basename(name).startswith(".")
    return suffix_of(name) in EXTENSIONS.get(language, _SUFFIXES)


def titled(title: str, *kinds: str) -> str:
    """An artifact's title as a file name. `kinds` are languages or media types, such as `image/svg+xml`."""
    if is_file_name(title.rpartition(" ")[2]):
        return title
    languages = (re.split(r"[/.]", kind.lower().removesuffix("+xml"))[-1] for kind in kinds)
    return next((f"{title}.{EXTENSIONS[language][0]}" for language in languages if language in EXTENSIONS), title)
