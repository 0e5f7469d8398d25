"""Formgrader in Chromium, against a Jupyter server of the test's own."""

import shutil
import socket
import subprocess
import sys

import pytest
from authoring import editing, task
from test_nbgrader import BARE, column, finals, ours, short_course

CHROMIUM = shutil.which("chromium")
pytestmark = [pytest.mark.slow, pytest.mark.skipif(not CHROMIUM, reason="needs chromium")]


@pytest.fixture
def root(tmp_path):
    root = short_course(tmp_path / "course")
    (root / "submitted/cut/adaboost/timestamp.txt").unlink()
    with editing(root) as notebook:
        notebook["cells"].insert(1, task())
    ours(root, "release")
    return root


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


def test_autograde_then_mark_by_hand(root, page, tmp_path):
    page.get_by_role("link", name="adaboost").wait_for()
    page.goto("/formgrader/manage_submissions/adaboost")
    for student in ("markup", "partly", "cut"):
        page.locator("tr", has_text=student).locator("td.autograde a").click()
        page.locator("#success-modal.in").wait_for()
        page.screenshot(path=tmp_path / f"autograde-{student}.png")
        page.reload()
    assert 0 < column(root, "partly")["check_compute_alpha"] < 6

    for student in ("cut", "markup", "partly"):
        page.goto(f"/formgrader/manage_students/{student}/adaboost")
        page.locator("td.name a").click()
        page.wait_for_load_state("networkidle")
        page.screenshot(path=tmp_path / f"{student}.png", full_page=True)
        assert page.evaluate("window.ran") is None
        assert ("<script>window.ran" in page.inner_text("body")) == (student == "markup")
    assert "Smallest failing input" in page.inner_text("body")
    assert "Two for axes." in page.inner_text("body")
    typed = {"essay": "4", "sketch": "2", "check_compute_alpha": "5", "essay-comment": "Good."}
    for field, value in typed.items():
        with page.expect_response(lambda response: response.request.method == "PUT"):
            page.fill(f".tabbable#{field}", value)
            page.locator(f".tabbable#{field}").blur()
    final = finals(root)["partly"]
    assert final.score == 17 and "Comment on essay: Good." in final.comment
