"""The manual's commands parse, run, and print what their pages show."""
import functools
import re
import unittest
from collections.abc import Iterable

from manual_pages import PROGRAMS, Block, Example, Page, examples_in, pages, trial
from reader_desk import ReaderDesk
from stand_in import run_berth, run_overlapping

FLAG = re.compile(r"(?<![\w-])--[a-z][a-z-]*(?!\w)")
PAGES = pages()


@functools.cache
def help_of(*command: str) -> str:
    return run_berth(*command, "--help").stdout


@functools.cache
def subcommands(*command: str) -> list[str]:
    if " COMMAND " not in help_of(*command).partition("Usage:")[2].splitlines()[0]:
        return []
    offered = run_berth("completion", "bash", "--line", " ".join(["berth", *command, ""])).stdout
    return [line.split()[0] for line in offered.splitlines()]


def every_command(*command: str) -> list[tuple[str, ...]]:
    return [command, *(found for name in subcommands(*command) for found in every_command(*command, name))]


def command_of(words: list[str]) -> tuple[str, ...]:
    command: tuple[str, ...] = ()
    for word in words:
        if word not in subcommands(*command):
            break
        command += (word,)
    return command


def usage_fault(words: list[str], is_literal: bool) -> str:
    """Nothing is run, since the parser is always asked for help."""
    command = command_of(words)
    rest = words[len(command):]
    if not is_literal:
        stray = rest[:1] if subcommands(*command) and re.fullmatch("[a-z]+", "".join(rest[:1])) else []
        rest = [*stray, *(f"{flag}=true" for flag in FLAG.findall(" ".join(rest)))]
    return run_berth(*command, "--help", *rest).stderr


def shows(expected: str, output: str) -> bool:
    pattern = "".join("(?:.*\n)*?" if line == "..." else re.escape(line) + "\n"
                      for line in expected.splitlines())
    return re.fullmatch(pattern, output) is not None


class Parsing(unittest.TestCase):
    def test_every_example_has_real_commands_and_flags(self) -> None:
        faults = [(example.place, fault) for page in PAGES for example in page.examples
                  if (fault := usage_fault(example.words, example.is_literal))]
        self.assertEqual(faults, [])

    def test_so_has_every_command_in_the_text(self) -> None:
        """`berth` followed by a flag is the policy."""
        uses = {code: place for page in PAGES for place, code in page.spans
                if re.match(f"({'|'.join(PROGRAMS)}) [a-z]", code)}
        faults = [(place, fault) for code, place in uses.items()
                  if (fault := usage_fault(code.split()[1:], is_literal=False))]
        self.assertEqual(faults, [])

    def test_every_flag_in_the_text_is_some_commands(self) -> None:
        known = {flag for command in every_command() for flag in FLAG.findall(help_of(*command))}
        self.assertEqual([(place, flag) for page in PAGES for place, code in page.spans
                          for flag in FLAG.findall(code)
                          if code.startswith(("--", "berth --")) and flag not in known], [])

    def test_the_manual_names_every_command(self) -> None:
        text = " ".join(" ".join(page.path.read_text().split()) for page in PAGES)
        self.assertEqual([command for command in every_command() if " ".join(command) not in text], [])

    def test_a_wrong_command_or_flag_is_caught(self) -> None:
        for line in "plan --drian a", "plna", "upgrade plna", "upgrade run [--yse]", "doctor extra":
            [example] = examples_in(Block("", "", "", f"berth {line}\n"))
            self.assertNotEqual(usage_fault(example.words, example.is_literal), "", line)


class Running(unittest.TestCase):
    def follow(self, desk: ReaderDesk, examples: Iterable[Example], must_run: bool = False) -> None:
        for example in examples:
            said = f"{example.place}: berth {' '.join(example.words)}"
            result = desk.run(example)
            if result is None:
                self.assertFalse(must_run or example.output, f"{said} cannot be run")
                continue
            self.assertEqual(result.returncode, example.status, f"{said}\n{result.stdout}{result.stderr}")
            if example.output is not None:
                self.assertTrue(shows(example.output, result.stdout), f"{said} prints:\n{result.stdout}")

    def test_the_proxmox_trial_only_reads_and_needs_only_an_audit_token(self) -> None:
        desk = ReaderDesk(self)
        self.follow(desk, trial("proxmox"), must_run=True)
        self.assertEqual({request.method for request in desk.node.requests}, {"GET"})

    def test_the_openstack_trial_only_reads(self) -> None:
        desk = ReaderDesk(self)
        self.follow(desk, trial("openstack"), must_run=True)
        self.assertEqual({request.method for request in desk.cloud.requests
                          if not request.path.endswith("/auth/tokens")}, {"GET"})

    def test_nothing_that_names_a_server_or_another_configuration_is_run(self) -> None:
        lines = ["scale init --prometheus http://127.0.0.1:1", "upgrade inventory", "plan --config=a.toml",
                 "backup ../copy.db", "init proxmox 127.0.0.1:1", "plan"]
        desk = ReaderDesk(self)
        for example in examples_in(Block("", "", "", "".join(f"berth {line}\n" for line in lines))):
            self.assertIsNone(desk.run(example), example.words)


def add_test_of(page: Page) -> None:
    def test(self: Running) -> None:
        desk = ReaderDesk(self)
        desk.begin_after_the_trial()
        self.follow(desk, page.examples)
    setattr(Running, "test_the_examples_of_" + re.sub(r"\W", "_", page.name), test)


for each in PAGES:
    if each.examples:
        add_test_of(each)

if __name__ == "__main__":
    run_overlapping()
