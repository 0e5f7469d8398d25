"""A long step shows on a terminal, and nowhere else."""

import io
import sys
import threading

from autograder import progress


class Terminal(io.StringIO):
    def __init__(self):
        super().__init__()
        self.was_written = threading.Event()

    def isatty(self):
        return True

    def write(self, text):
        count = super().write(text)
        if "Grading" in text:
            self.was_written.set()
        return count


def test_a_bar_shows_before_its_first_part_is_done(monkeypatch):
    monkeypatch.setattr(sys, "stderr", terminal := Terminal())
    monkeypatch.setattr(progress, "DELAY", 0.01)
    for _ in progress.bar(["ann"], "Grading"):
        assert terminal.was_written.wait(60)
    assert "0/1" in terminal.getvalue()


def test_nothing_is_written_to_a_log(capsys):
    assert list(progress.bar("ab", "Grading")) == ["a", "b"]
    assert capsys.readouterr().err == ""
