"""The notebook's checks in JupyterLab, and both reports, in a real browser."""

import json
import os
import secrets
import shutil
import subprocess
import sys
import time
import zipfile

import pytest
from classes import MARKUP, ODD_ID, small_class, written
from kit import LAB, cell, changed, code, save, solved

sync_api = pytest.importorskip("playwright.sync_api")
expect = sync_api.expect
NAMES = ("chromium", "chromium-browser", "google-chrome")
CHROMIUM = next(filter(None, map(shutil.which, NAMES)), None)
pytestmark = pytest.mark.skipif(not CHROMIUM, reason="chromium is not on PATH")
PATIENCE = 120_000  # milliseconds; only a failing test waits this long


@pytest.fixture(scope="module")
def browser():
    with sync_api.sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM)


@pytest.fixture
def page(browser):
    with browser.new_page() as page:
        page.set_default_timeout(PATIENCE)
        yield page


@pytest.fixture(scope="module")
def out(tmp_path_factory):
    return written(tmp_path_factory.mktemp("out"), small_class())


def test_the_table_sorts_searches_and_links(page, out):
    page.goto((out / "report.html").as_uri())
    scores, students = page.locator("#table td:nth-child(2)"), page.locator("#table a")
    page.get_by_role("button", name="Score").click()
    assert scores.all_inner_texts() == ["–", "–", "0", "3", "9", "10"]
    page.get_by_role("button", name="Score").click()
    assert students.all_inner_texts()[:3] == ["ann", "zoë", "=1+1"]
    for words, found in [("strict", ["zoë", "=1+1"]), ("ZOE stump", ["zoë"]), ("李", [ODD_ID])]:
        page.get_by_role("searchbox").fill(words)
        assert students.all_inner_texts() == found
    assert page.locator("img").count() == 0
    students.click()
    expect(page.locator("h1")).to_have_text(MARKUP, timeout=PATIENCE)
    assert page.locator("#vote pre").inner_text() == MARKUP
    assert page.locator("img").count() == 0


@pytest.mark.parametrize("name", ["report.html", "students/=1+1/feedback.html"])
def test_a_page_stands_alone_and_suits_a_phone_the_dark_and_paper(page, out, name):
    requests = []
    page.on("request", lambda request: requests.append(request.url))
    page.set_viewport_size({"width": 360, "height": 700})
    page.goto((out / name).as_uri())
    page.evaluate("document.querySelectorAll('details').forEach(each => each.open = true)")
    assert (len(requests), page.evaluate("document.documentElement.scrollWidth")) == (1, 360)
    colours = []
    for media, scheme in [("screen", "light"), ("screen", "dark"), ("print", "dark")]:
        page.emulate_media(media=media, color_scheme=scheme)
        colours.append(page.evaluate("getComputedStyle(document.body).backgroundColor"))
    assert colours == ["rgb(246, 245, 241)", "rgb(18, 21, 25)", "rgb(255, 255, 255)"]


@pytest.fixture
def lab(tmp_path):
    """The address of a JupyterLab that serves the unpacked release, with settings of its own."""
    zipfile.ZipFile(LAB.release.with_suffix(".zip")).extractall(tmp_path)
    own = ("JUPYTER_CONFIG_DIR", "JUPYTER_DATA_DIR", "JUPYTER_RUNTIME_DIR", "IPYTHONDIR")
    settings = {
        "ServerApp": {"ip": "127.0.0.1", "port": 0, "allow_root": True},
        "IdentityProvider": {"token": secrets.token_hex()},
        "LabApp": {"core_mode": True, "expose_app_in_browser": True, "open_browser": False},
    }
    settings["LabApp"] |= {
        "news_url": None,
        "extension_manager": "readonly",
        "check_for_updates_class": "jupyterlab.NeverCheckForUpdate",
    }
    config = save(settings, tmp_path / "settings.json")
    environment = os.environ | dict.fromkeys(own, str(tmp_path))
    command = [sys.executable, "-m", "jupyterlab", f"--config={config}"]
    with subprocess.Popen(command, cwd=tmp_path / "adaboost", env=environment) as server:
        try:
            while not (found := [p for p in tmp_path.glob("jpserver-*.json") if p.stat().st_size]):
                assert server.poll() is None
                time.sleep(0.1)
            about = json.loads(found[0].read_bytes())
            yield f"{about['url']}lab/tree/adaboost.ipynb?token={about['token']}"
        finally:
            server.terminate()


def test_run_all_in_jupyterlab_explains_each_cell(lab, page, tmp_path):
    predict = "weakClassifier_predict"
    notebook = solved(
        weakClassifier_predict=changed(predict, ">= threshold, pos", "> threshold, pos"),
        grid_search="def grid_search(x, n_steps):\n    raise NotImplementedError()",
        compute_alpha=f"def compute_alpha(error):\n    raise ValueError({MARKUP!r})",
    )
    kept = f"""setup {predict} check_{predict} grid_search check_grid_search try_grid_search
        compute_alpha check_compute_alpha check_adaboost summary"""
    notebook["cells"] = [*(cell(notebook, name) for name in kept.split()), code("mistyped")]
    save(notebook, tmp_path / "adaboost" / "adaboost.ipynb")
    page.set_viewport_size({"width": 1000, "height": 4000})
    page.goto(lab)
    kernel = "window.jupyterapp?.shell.currentWidget?.sessionContext?.session?.kernel"
    page.wait_for_function(f"{kernel}?.status == 'idle'")
    page.evaluate("jupyterapp.commands.execute('notebook:run-all-cells')")

    errors = page.locator(".jp-OutputArea-output[data-mime-type$=stderr]")
    expect(errors).to_have_count(6, timeout=PATIENCE)
    *ours, usual = [text.strip() for text in errors.all_inner_texts()]
    assert ours == [
        f"{predict} is not right yet. Edit it, run its cell, then this one.",
        "Once that line is gone from grid_search, run its cell, then this one.",
        "This cell uses grid_search. Come back when check(grid_search) passes.",
        "compute_alpha is not right yet. Edit it, run its cell, then this one.",
        "adaboost is not defined yet. Run the cell that holds it, then this one.",
    ]
    assert "Traceback" in usual and usual.endswith("name 'mistyped' is not defined")
    wrong, stub, raised, summary = page.locator(".bl").all()
    expect(wrong).to_have_css("border-left-color", "rgb(229, 72, 77)")
    expect(wrong.locator("svg")).to_be_visible()
    assert "exactly on the threshold" in wrong.locator(".bl-hint").inner_text()
    assert "not started, 0 / 5" in stub.inner_text()
    assert f"raised ValueError: {MARKUP}\nAt line 2" in raised.inner_text()
    assert page.locator(".bl img").count() == 0
    assert summary.locator(".bl-head span").all_inner_texts() == ["Points so far", "3 / 100"]
