"""What the manual points to exists, and so does what points to the manual."""
import re
import unittest

from manual_pages import ROOT, pages

PAGES = {page.path: page for page in pages()}
FOLDERS = ("bench", "cmake", "docs", "examples", "packaging", "scripts", "src", "tests", "web")
SPANS = [span for page in PAGES.values() for span in page.spans]
CODE = SPANS + [(block.place, line) for page in PAGES.values() for block in page.blocks
                for line in block.text.splitlines()]


def texts_in(*folders: str) -> dict[str, str]:
    return {str(path.relative_to(ROOT)): path.read_text(errors="replace")
            for folder in folders for path in (ROOT / folder).rglob("*") if path.is_file()}


class References(unittest.TestCase):
    def test_every_link_and_anchor_resolves(self) -> None:
        broken = []
        for page in PAGES.values():
            for place, link in page.links:
                name, _, anchor = link.partition("#")
                path = (page.path.parent / name).resolve() if name else page.path
                resolves = path in PAGES and anchor in PAGES[path].anchors if anchor else path.exists()
                if not resolves and "://" not in link:
                    broken.append((place, link))
        self.assertEqual(broken, [])

    def test_the_readme_lists_every_page(self) -> None:
        listed = {ROOT / link.partition("#")[0] for _, link in PAGES[ROOT / "README.md"].links}
        self.assertEqual(set(PAGES) - listed, {ROOT / "README.md"})

    def test_every_path_of_the_project_exists(self) -> None:
        """One with capitals is a placeholder, and one after "Write" is the reader's to write."""
        path = re.compile(rf"(?<![\w/.-])(?:{'|'.join(FOLDERS)})/[a-z0-9_./-]*(?![\w/.-])")
        text = "".join(page.path.read_text() for page in PAGES.values())
        self.assertEqual([(place, name) for place, code in CODE for name in path.findall(code)
                          if not (ROOT / name).exists() and f"Write `{name}`" not in text], [])

    def test_every_make_target_exists(self) -> None:
        targets = re.findall(r"^([a-z-]+):", (ROOT / "Makefile").read_text(), re.MULTILINE)
        self.assertEqual([(place, name) for place, code in CODE
                          for name in re.findall(r"^make ([a-z-]+)", code) if name not in targets], [])

    def test_every_test_that_is_cited_exists(self) -> None:
        source = "".join(texts_in("tests").values())
        tests = {".".join(names) for names in re.findall(r"TEST(?:_[FP])?\((\w+),\s*(\w+)\)", source)}
        tests |= set(re.findall(r"def (test_\w+)", source))
        cited = [(place, code) for place, code in SPANS
                 if re.fullmatch(r"[A-Z]\w+\.([A-Z][a-z]*){3,}|test_\w+", code)]
        self.assertNotEqual(cited, [])
        self.assertEqual([(place, name) for place, name in cited if name not in tests], [])

    def test_every_benchmark_has_its_section(self) -> None:
        named = {code.split()[0] for _, code in PAGES[ROOT / "docs/benchmarks.md"].spans}
        scripts = [name for name, text in texts_in("bench").items() if re.match("#!.*python", text)]
        self.assertEqual([name for name in scripts if name not in named], [])

    def test_every_page_that_the_program_names_exists(self) -> None:
        texts = texts_in("src", "web", "packaging", "examples")
        named = [(name, page) for name in texts for page in re.findall(r"docs/[a-z-]+\.md", texts[name])]
        self.assertEqual([(name, page) for name, page in named if not (ROOT / page).exists()], [])


if __name__ == "__main__":
    unittest.main()
