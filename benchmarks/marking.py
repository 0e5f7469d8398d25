"""Time the marking of one essay in a large simulated class, on our page and in formgrader.

Both are driven in chromium. The students fill in the essay alone, and no two essays are the same.
"""

import json
import random
import shutil
import signal
import socket
import subprocess
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from statistics import median
from typing import Any

from playwright.sync_api import sync_playwright

from autograder.assignment import Assignment
from benchmarks.timing import ENVIRONMENT, course_copy, seconds, show
from tools import damage, essay

STUDENTS, OURS, FORMGRADER = 2_000, 60, 5  # the last two are the answers that are marked
READING = 1_000  # milliseconds that the marker spends on each answer

# From the key until the frame after the next answer is on the page.
NEXT_ANSWER = """() => new Promise((resolve) => {
    const start = performance.now(), pile = document.querySelector("#pile");
    const stop = () => resolve(performance.now() - start);
    const painted = () => requestAnimationFrame(() => setTimeout(stop));
    new MutationObserver(painted).observe(pile, {childList: true});
    document.body.dispatchEvent(new KeyboardEvent("keydown", {key: "Enter", bubbles: true}));
})"""
SAVES = """performance.getEntriesByType("resource")
    .filter((each) => each.name.endsWith("/api/mark")).map((each) => each.duration)"""


def main() -> None:
    with course_copy() as course:
        write_class(course.assignment(), course.root / "class", STUDENTS)
        seconds("boostlab grade class --out results", course.root)
        ours(course.root)
        seconds("boostlab export nbgrader --results results", course.root)
        formgrader(course.root)


def write_class(lab: Assignment, folder: Path, count: int) -> None:
    essay.add_to(lab)
    notebook, rng = json.loads((lab.release / f"{lab.name}.ipynb").read_bytes()), random.Random(0)
    folder.mkdir()
    for number in range(count):
        damage.cell(notebook, essay.NAME)["source"] = f"{essay.answer(rng)} (Draft {number}.)"
        damage.save(notebook, folder / f"s{number:04}.ipynb")


def ours(root: Path) -> None:
    start = time.perf_counter()
    with _serving("boostlab mark --results results --no-browser --port 0", root) as address:
        show(f"mark, {STUDENTS:,} students: starting", time.perf_counter() - start)
        with _page(address) as page:
            page.get_by_label("Who is marking?").fill("kim")
            page.keyboard.press("Enter")
            page.locator(f"a[href$={essay.NAME}]").click()
            page.wait_for_selector("#pile article")
            page.get_by_label("The item's words").fill("Right.")
            page.get_by_label("The item's points").fill("5")
            page.keyboard.press("Enter")
            page.wait_for_selector(".apply[aria-pressed=true]")
            waits = []
            for _ in range(OURS):
                waits.append(page.evaluate(NEXT_ANSWER))
                page.wait_for_timeout(READING)
                page.keyboard.press("1")
            page.wait_for_selector("#saved:has-text('Everything is saved')")
            saves = page.evaluate(SAVES)
    show("  the next answer, median", median(waits), "ms", most=100)
    show("  the next answer, slowest", max(waits), "ms", most=100)
    show("  saving a mark meanwhile, median", median(saves), "ms")
    show("  saving a mark meanwhile, slowest", max(saves), "ms")


def formgrader(root: Path) -> None:
    """From a click on Next until the following student's marks can be typed."""
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    command = f"jupyter server --ip=127.0.0.1 --port={port} --allow-root"
    with _serving(command, root) as address, _page(address) as page:
        site = f"http://127.0.0.1:{port}/formgrader"
        listed = page.request.get(f"{site}/api/submitted_notebooks/adaboost/adaboost", timeout=0)
        page.goto(f"{site}/submissions/{listed.json()[0]['id']}")
        waits = []
        for _ in range(FORMGRADER):
            page.wait_for_function("window.formgrader?.grades?.loaded")
            start = time.perf_counter()
            with page.expect_navigation():
                page.locator("li.next a").first.click()
            page.wait_for_function("window.formgrader?.grades?.loaded")
            waits.append(1000 * (time.perf_counter() - start))
    show("formgrader: the next answer, median", median(waits), "ms")


@contextmanager
def _serving(command: str, root: Path) -> Iterator[str]:
    """Gives the address that the server prints."""
    with (log := root / "server.log").open("w") as out:
        server = subprocess.Popen(
            command.split(), cwd=root, env=ENVIRONMENT, stdout=out, stderr=out
        )
    try:
        while not (found := [word for word in log.read_text().split() if "?token=" in word]):
            if server.poll() is not None:
                raise RuntimeError(f"{command} failed: {log.read_text()}")
            time.sleep(0.05)
        yield found[-1]
    finally:
        server.send_signal(signal.SIGTERM if "jupyter" in command else signal.SIGINT)
        server.wait()


@contextmanager
def _page(address: str) -> Iterator[Any]:
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        page.route(lambda url: "//127.0.0.1:" not in url, lambda route: route.abort())
        page.set_default_timeout(600_000)
        page.goto(address)
        yield page
