"""Codex's own terminal interface, in a tmux server that belongs to one test."""

import json
import shlex
import shutil
import subprocess
import time

from tests import support


class Tui:
    """A context manager. `codex` is a `Loopback`, and `flags` go to the Codex CLI."""

    def __init__(self, codex, work, *flags, size=(100, 50)):
        self.program = support.require(shutil.which("tmux"), "tmux")
        self.codex, self.work, self.flags, self.size = codex, work, flags, size

    def __enter__(self):
        config, trusted = self.codex.home / "config.toml", f"[projects.{json.dumps(str(self.work))}]"
        if trusted not in config.read_text(encoding="utf-8"):
            with open(config, "a", encoding="utf-8") as file:
                file.write(f'\n{trusted}\ntrust_level = "trusted"\n')
        line = shlex.join([self.codex.binary, "--no-alt-screen", *self.flags])
        self._tmux("new-session", "-d", "-s", "codex", "-x", self.size[0], "-y", self.size[1], "-c", self.work, line)
        try:
            self.wait_for(self.work.name)
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *error):
        self._tmux("kill-session", "-t", "codex")

    def _tmux(self, *args):
        command = [self.program, "-u", "-f", "/dev/null", "-S", self.codex.home / "tmux", *args]
        env = {**self.codex.env, "LANG": "C.UTF-8", "SHELL": "/bin/sh"}
        return subprocess.run(list(map(str, command)), env=env, capture_output=True, encoding="utf-8").stdout

    def screen(self):
        return self._tmux("capture-pane", "-p", "-t", "codex")

    def press(self, *keys):
        for key in keys:
            time.sleep(0.3)  # Codex takes keys that come in a burst for pasted text.
            self._tmux("send-keys", "-t", "codex", key)

    def say(self, text):
        self._tmux("send-keys", "-t", "codex", "-l", text)
        self.wait_for(text)
        self.press("Enter")

    def wait_for(self, words, seconds=90):
        """Returns the screen once it holds these words, however they are wrapped."""
        deadline = time.monotonic() + seconds
        while "".join(words.split()) not in "".join((screen := self.screen()).split()):
            assert time.monotonic() < deadline, f"The screen never showed {words!r}:\n{screen}"
            time.sleep(0.1)
        return screen
