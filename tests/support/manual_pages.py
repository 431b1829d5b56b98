"""The manual's pages, with the examples, links and code that they hold."""
import re
import shlex
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from markdown_it import MarkdownIt
from markdown_it.token import Token

ROOT = Path(__file__).parents[2]
PROGRAMS = ("berth", "build/berth")
SHELLS = ("", "sh", "console")
TRIAL = "A trial in five minutes"
# As in `DIR`, `SERIES.csv`, `[--json]` and `open|close`.
PLACEHOLDER = re.compile(r"(?<![\w-])[A-Z]{3,}\b|[\[\]|$]|\.\.\.")


@dataclass
class Block:
    place: str
    section: str
    language: str
    text: str


@dataclass
class Example:
    """A use of the program in a code block."""
    place: str
    section: str
    words: list[str]  # After the program's name.
    is_literal: bool  # It stands alone on its line, and has no placeholder.
    status: int
    saves_to: str | None
    output: str | None


def shell_lines(block: Block) -> Iterator[tuple[str, str | None]]:
    """Each command line, and in a `console` block the output that follows it."""
    text = block.text.replace("\\\n", " ")
    if block.language == "console":
        for entry in re.split(r"^\$ ", text, flags=re.MULTILINE)[1:]:
            line, _, output = entry.partition("\n")
            yield line, output
    elif block.language in SHELLS:
        # A synopsis goes on in lines that begin with a bracket.
        for line in re.sub(r"\n +(?=\[)", " ", text).splitlines():
            yield line, None


def examples_in(block: Block) -> Iterator[Example]:
    for line, output in shell_lines(block):
        start = re.search(r"(?:^|\* +|-- |sudo |&& |\| )(?:build/)?berth (?=[a-z-])", line)
        if start is None:
            continue
        words = shlex.split(line[start.end():], comments=True)
        saves_to = words[-1] if words[-2:-1] == [">"] else None
        words = words[:-2] if saves_to else words
        status = re.search(r"#.*exits with (\d+)", line)
        is_literal = line.startswith(PROGRAMS) and not PLACEHOLDER.search(" ".join(words))
        yield Example(block.place, block.section, words, is_literal, int(status[1]) if status else 0,
                      saves_to, output)


class Page:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.name = str(path.relative_to(ROOT))
        self.anchors: list[str] = []
        self.blocks: list[Block] = []
        self.links: list[tuple[str, str]] = []  # Each with its place, as are the spans of code.
        self.spans: list[tuple[str, str]] = []
        self._section = ""
        tokens = MarkdownIt().enable("table").parse(path.read_text())
        line = 0
        for before, token in zip([None, *tokens], tokens):
            line = token.map[0] + 1 if token.map else line
            if before and before.type == "heading_open":
                self._begin_section(token)
            self._read(token, f"{self.name}:{line}")
        self.examples = [example for block in self.blocks for example in examples_in(block)]

    def _begin_section(self, heading: Token) -> None:
        self._section = "".join(part.content for part in heading.children or [])
        self.anchors.append(re.sub(r"[^\w -]", "", self._section.lower()).replace(" ", "-"))

    def _read(self, token: Token, place: str) -> None:
        if token.type in ("code_block", "fence"):
            self.blocks.append(Block(place, self._section, token.info, token.content))
        for part in token.children or []:
            if part.type == "code_inline":
                self.spans.append((place, part.content))
            if target := part.attrGet("href") or part.attrGet("src"):
                self.links.append((place, str(target)))


def pages() -> list[Page]:
    paths = [ROOT / "README.md", ROOT / "examples/README.md", *sorted(ROOT.glob("docs/*.md"))]
    return [Page(path) for path in paths]


def trial(platform: str) -> list[Example]:
    """The commands of a platform's read-only trial, in order."""
    examples = [each for each in Page(ROOT / f"docs/{platform}.md").examples if each.section == TRIAL]
    assert examples, f"docs/{platform}.md has no trial"
    return examples
