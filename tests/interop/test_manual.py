"""Runs what the manual shows.

In a `console` block, each command must print the lines under it, in order and among any others.
`...` stands for any text. A `yaml` block whose first line is `# NAME.yaml` is saved as that file.
"""

import os
import re
import shlex
import socket
import subprocess
from contextlib import ExitStack
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
DEFAULT_SERVER, DEFAULT_METRICS = "127.0.0.1:8001", "127.0.0.1:8002"
# These change nothing and show what a server gets to in its own time, so they may be repeated.
POLLING = ("tabserve-client list", "curl ")


def blocks_of(page):
    """Each fenced block's language and text."""
    return re.findall(r"^```(\w+)\n(.*?)^```$", (ROOT / page).read_text(), re.M | re.S)


def is_whole(command):
    try:
        shlex.split(command)
    except ValueError:
        return False
    return True


def exchanges_of(block):
    """Each command, with the lines that are shown as its output."""
    for exchange in re.split(r"^\$ ", block, flags=re.M)[1:]:
        command, *shown = exchange.splitlines()
        while not is_whole(command):
            command += "\n" + shown.pop(0)
        yield command, shown


def first_absent(shown, printed):
    """The first shown line that was not printed in its turn, or None."""
    remaining = (" ".join(line.split()) for line in printed.splitlines())
    for line in filter(str.strip, shown):
        pattern = ".*".join(map(re.escape, " ".join(line.split()).split("...")))
        if line != "..." and not any(re.fullmatch(pattern, other) for other in remaining):
            return line
    return None


def free_address():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return f"127.0.0.1:{listener.getsockname()[1]}"


class Terminal(ExitStack):
    """A folder that has the examples, in which free ports stand in for the default ones."""

    def __init__(self, folder, wait_for):
        super().__init__()
        self.folder, self.wait_for = folder, wait_for
        self.server, self.metrics = free_address(), free_address()
        (folder / "examples").symlink_to(ROOT / "examples")

    def start(self, command, log):
        command = command.replace(DEFAULT_SERVER, self.server)
        command = command.replace(DEFAULT_METRICS, self.metrics)
        command = command.replace("tabserve-client", f"tabserve-client --server {self.server}")
        variables = {
            "PATH": f"{ROOT / 'build' / 'bin'}:{os.environ['PATH']}",
            "TABSERVE_LISTEN": self.server,
            "TABSERVE_METRICS_LISTEN": self.metrics,
        }
        with log.open("w") as sink:
            process = subprocess.Popen(
                ["bash", "-o", "pipefail", "-c", command],
                cwd=self.folder,
                env=os.environ | variables,
                stdin=subprocess.DEVNULL,
                stdout=sink,
                stderr=sink,
            )
        self.enter_context(process)
        self.callback(process.kill)
        return process

    def serve(self, command):
        log = self.folder / "server.log"
        self.start("exec " + command.removesuffix("&"), log)
        self.wait_for(lambda: '"event":"ready"' in log.read_text(), log)

    def check(self, command, shown):
        log = self.folder / "command.log"

        def find_absent_line():
            status = self.start(command, log).wait(timeout=120)
            is_refusal = any(": error: " in line for line in shown)
            assert status == (2 if is_refusal else 0), f"{command}\n{log.read_text()}"
            return first_absent(shown, log.read_text())

        if command.startswith(POLLING):
            self.wait_for(lambda: find_absent_line() is None, log)
        else:
            assert find_absent_line() is None, f"{command}\n{log.read_text()}"


@pytest.mark.parametrize("page", ["README.md", "docs/tutorial.md"])
def test_the_commands_print_what_the_page_shows(page, tmp_path, wait_for):
    checked = 0
    with Terminal(tmp_path, wait_for) as terminal:
        for language, text in blocks_of(page):
            if language == "yaml" and (title := re.match(r"# (\S+\.yaml)\n", text)):
                (tmp_path / title[1]).write_text(text)
            for command, shown in exchanges_of(text) if language == "console" else ():
                if command.endswith("&"):
                    terminal.serve(command)
                else:
                    terminal.check(command, shown)
                    checked += len(shown)
    assert checked > 0


def test_a_line_that_is_changed_or_out_of_order_is_noticed():
    printed = "a  1.25\nb 2\nc 3\n"
    assert first_absent(["a 1.2...", "...", "c 3"], printed) is None
    assert first_absent(["a 1.2"], printed) == "a 1.2"
    assert first_absent(["c 3", "b 2"], printed) == "b 2"


def test_the_generated_ruby_client_gets_an_answer(server, tmp_path):
    blocks = blocks_of("docs/api.md")
    (generate,) = (text for _, text in blocks if "--ruby_out" in text)
    (program,) = (text for language, text in blocks if language == "ruby")
    (tmp_path / "proto").symlink_to(ROOT / "proto")
    subprocess.run(["bash", "-c", generate], cwd=tmp_path, check=True)
    ruby = ["ruby", "-I", ".", "-e", program.replace(DEFAULT_SERVER, server.address)]
    assert subprocess.check_output(ruby, cwd=tmp_path, text=True, timeout=60) == "Gentoo\n"
