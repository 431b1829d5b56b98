"""The lint scripts must not let a fault through, least of all from a cache."""
import shutil
import tempfile
import unittest
from pathlib import Path

import check_layers
import tidy


def faults(path: str, text: str) -> list[str]:
    return list(check_layers.faults(Path(path), text))


class Layers(unittest.TestCase):
    def test_a_layer_may_include_itself_and_earlier_ones(self) -> None:
        self.assertEqual(faults("src/fleet/a.h", '#include "base/ids.h"\n#include "fleet/b.h"'), [])

    def test_including_a_later_layer_is_named_with_its_line(self) -> None:
        self.assertEqual(faults("src/decide/place/a.h", '\n#include "formats/trace/trace.h"'),
                         ["src/decide/place/a.h:2: decide/ may not include formats/, which comes after it"])

    def test_other_spellings_of_a_path_do_not_hide_it(self) -> None:
        for header in ['"../cli/a.h"', '"base/../cli/a.h"', "<cli/a.h>"]:
            self.assertEqual(len(faults("src/base/a.h", f"#include {header}")), 1, header)

    def test_an_unknown_folder_is_a_fault(self) -> None:
        self.assertEqual(len(faults("src/misc/a.h", "")), 1)

    def test_only_pure_layers_are_kept_from_io_clocks_and_global_randomness(self) -> None:
        for code in ["#include <fstream>", 'fmt::print("a");', "steady_clock::now();", "std::rand();"]:
            self.assertEqual(len(faults("src/predict/a.cpp", code)), 1, code)
            self.assertEqual(faults("src/formats/a.cpp", code), [], code)

    def test_comments_strings_and_similar_names_are_not_impure(self) -> None:
        self.assertEqual(faults("src/base/a.cpp", 'strand(fleet.now(), "std::cout");  // rand()'), [])


class TidyCache(unittest.TestCase):
    def setUp(self) -> None:
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.root = self.folder / "first"
        (self.root / "src/base").mkdir(parents=True)
        for name, text in {".clang-tidy": "", "src/base/a.cpp": '#include "base/a.h"',
                           "src/base/a.h": '#include "base/b.h"', "src/base/b.h": "",
                           "src/base/unrelated.h": ""}.items():
            (self.root / name).write_text(text)

    def key(self, root: Path, flags: str = "") -> str:
        return tidy.describe(root, Path("src/base/a.cpp"), f"c++ -I{root}/src {flags}").key

    def test_another_checkout_has_the_same_key(self) -> None:
        copy = shutil.copytree(self.root, self.folder / "second")
        (copy / "src/base/unrelated.h").write_text("changed")
        self.assertEqual(self.key(copy), self.key(self.root))

    def test_every_input_changes_the_key(self) -> None:
        keys = {self.key(self.root), self.key(self.root, "-DCHANGED")}
        for name in ["src/base/b.h", ".clang-tidy", "src/.clang-tidy", "src/base/a.cpp"]:
            (self.root / name).write_text("changed")
            keys.add(self.key(self.root))
        self.assertEqual(len(keys), 6)


if __name__ == "__main__":
    unittest.main()
