"""A whole term by the manual: nbgrader's exchange on a local folder, and formgrader in Chromium."""

import json
import shutil
import socket
import subprocess
import sys

import pytest
from kit import cell, finals, ours, save
from term import ZERO, configure, page_of, set_points, text_of, to_canvas, work
from test_nbgrader import BARE, RESULTS, SCRIPT, UNCLIPPED, exported, nbgrader

CHROMIUM = shutil.which("chromium")
pytestmark = [pytest.mark.slow, pytest.mark.skipif(not CHROMIUM, reason="needs chromium")]


@pytest.fixture
def exchange(tmp_path):
    (folder := tmp_path / "exchange").mkdir()
    folder.chmod(0o777)
    return folder


@pytest.fixture
def root(short, exchange):
    configure(short, f"c.Exchange.root = {str(exchange)!r}", ZERO)
    shutil.rmtree(short / "release")
    return short


@pytest.fixture
def address(root, tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    command = [sys.executable, "-P", "-m", "jupyter_server", "--ip=127.0.0.1", f"--port={port}"]
    command += ["--allow-root", "--IdentityProvider.token=test"]
    home = dict.fromkeys(["JUPYTER_CONFIG_DIR", "JUPYTER_DATA_DIR"], str(tmp_path / "jupyter"))
    log = tmp_path / "server.log"
    with log.open("w") as out:
        server = subprocess.Popen(command, cwd=root, env=BARE | home, stderr=out)
    while "is running at" not in log.read_text():
        with pytest.raises(subprocess.TimeoutExpired):
            server.wait(0.5)
    yield f"http://127.0.0.1:{port}"
    server.terminate()
    server.wait()


@pytest.fixture
def page(address):
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=CHROMIUM).new_page(base_url=address)
        page.route(lambda url: not url.startswith(address), lambda route: route.abort())
        page.set_default_timeout(45_000)
        page.goto("/formgrader/manage_assignments?token=test")
        yield page


class Student:
    """One who uses nbgrader's commands in a home of their own."""

    def __init__(self, name, exchange):
        self.home = exchange.with_name(name)
        self.home.mkdir()
        self.options = ["adaboost", "--course=boostlab", f"--Exchange.root={exchange}"]
        self.options.append(f"--Exchange.cache={self.home / 'cache'}")
        self.run("fetch_assignment")

    def run(self, command, *options):
        return nbgrader(self.home, command, *self.options, *options)

    def submit(self, **answers):
        path = self.home / "adaboost/adaboost.ipynb"
        notebook = json.loads(path.read_bytes())
        for name in ("weakClassifier_predict", "compute_alpha"):
            cell(notebook, name)["source"] = cell(work(), name)["source"]
        for name, text in answers.items():
            cell(notebook, name)["source"] = text
        save(notebook, path)
        self.run("submit", f"--student={self.home.name}")


def press(page, row, button):
    page.locator("tr", has_text=row).locator(f"td.{button} a").click()
    said = page.locator("#success-modal.in").inner_text()
    page.reload()
    return said


def mark(page, student, **typed):
    page.goto(f"/formgrader/manage_students/{student}/adaboost")
    page.locator("td.name a").click()
    page.wait_for_load_state("networkidle")
    for field, value in typed.items():
        with page.expect_response(lambda response: response.request.method == "PUT"):
            page.fill(f".tabbable#{field.replace('__', '-')}", value)
            page.locator(f".tabbable#{field.replace('__', '-')}").blur()


def test_a_term(root, exchange, page, tmp_path):
    press(page, "adaboost", "assign")
    assert (root / "release/adaboost/boostlab/public/lab.json").exists()
    nbgrader(root, "release_assignment", "adaboost")
    ann, bo, cy = (Student(name, exchange) for name in ("ann", "bo", "cy"))
    ann.submit(compute_alpha=UNCLIPPED, essay=SCRIPT)
    bo.submit(essay="Because.")
    nbgrader(root, "collect", "adaboost")
    page.goto("/formgrader/manage_submissions/adaboost")
    for student in ("ann", "bo"):
        press(page, student, "autograde")

    mark(page, "ann", essay="4", check_compute_alpha="5", essay__comment="Good.")
    page.screenshot(path=tmp_path / "ann.png", full_page=True)
    assert page.evaluate("window.ran") is None
    assert "<script>window.ran" in page.inner_text("body")
    assert "Smallest failing input" in page.inner_text("body")
    ours(root, "adjust", "bo", "essay", 2, "--results", RESULTS)
    assert finals(root / RESULTS) == {"ann": 15, "bo": 14}

    # Bo writes a new essay in time. Cy is late, but has an extension.
    bo.submit(essay="For another reason.")
    due = (next(exchange.glob("boostlab/inbound/bo+*")).parent).glob("bo+*/timestamp.txt")
    nbgrader(
        root, "db", "assignment", "add", "adaboost", f"--duedate={max(p.read_text() for p in due)}"
    )
    cy.submit()
    ours(root, "extend", "cy", "--until", "2999-01-01")
    nbgrader(root, "collect", "adaboost", "--update")
    assert "bo is held" in nbgrader(root, "autograde", "adaboost")
    assert exported(root) == {("adaboost", "ann"): 15, ("adaboost", "cy"): 12}
    mark(page, "bo", essay="5")

    set_points(root, "extra", 1)
    page.goto("/formgrader/manage_submissions/adaboost")
    assert "cy: 12 -> 11" in press(page, "ann", "autograde")
    wanted = {"ann": 14, "bo": 16, "cy": 11}
    assert to_canvas(root, *wanted, results=RESULTS, most=16) == wanted
    assert exported(root) == {("adaboost", student): n for student, n in wanted.items()}
    assert "14 / 16" in text_of(page_of(root, "ann", RESULTS))
    nbgrader(root, "generate_feedback", "adaboost")
    nbgrader(root, "release_feedback", "adaboost")
    ann.run("fetch_feedback", "--CourseDirectory.student_id=ann")
    (returned,) = ann.home.glob("adaboost/feedback/*/adaboost.html")
    assert "(Score: 14.0 / 16.0)" in returned.read_text("utf-8")
    assert "Good." in returned.read_text("utf-8")
