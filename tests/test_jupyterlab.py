"""The notebook in JupyterLab, in a real browser."""

import json
import secrets
import subprocess
import sys
import time

import pytest
from browsing import PATIENCE, expect
from classes import MARKUP
from kit import LAB, cell, changed, code, save, solved
from student import own_environment, unzipped

PREDICT, ERROR = "weakClassifier_predict", "weakClassifier_error"
GREEN, RED = "rgb(45, 164, 78)", "rgb(229, 72, 77)"
BLUE, AMBER = "rgb(76, 141, 214)", "rgb(217, 154, 0)"
KERNEL = "window.jupyterapp?.shell.currentWidget?.sessionContext?.session?.kernel"


class Tab:
    """A notebook of these cells, open in the browser. Cells are known by their ids."""

    def __init__(self, page, notebook, address):
        self.page, self.ids = page, [each.get("id") for each in notebook["cells"]]
        page.set_viewport_size({"width": 1000, "height": 4000})
        page.goto(address)
        page.wait_for_function(f"{KERNEL}?.status == 'idle'")

    def command(self, name):
        self.page.evaluate("async name => { await jupyterapp.commands.execute(name) }", name)

    def cell(self, cell_id):
        return self.page.locator(".jp-Notebook .jp-Cell").nth(self.ids.index(cell_id))

    def run(self, cell_id, source=None):
        """Returns the box that the cell shows."""
        self.cell(cell_id).locator(".cm-content").click()
        if source is not None:
            self.page.keyboard.press("ControlOrMeta+a")
            self.page.keyboard.insert_text(source)
        self.command("notebook:run-cell")
        return self.cell(cell_id).locator(".bl")

    def restart(self):
        self.page.evaluate("jupyterapp.shell.currentWidget.sessionContext.restartKernel()")
        self.page.wait_for_function(f"{KERNEL}?.status == 'idle'")


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    """A JupyterLab that serves the unpacked release, with settings of its own."""
    aside = tmp_path_factory.mktemp("jupyter")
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
    config, folder = save(settings, aside / "settings.json"), unzipped(aside)
    environment = own_environment(**dict.fromkeys(own, str(aside)))
    command = [sys.executable, "-m", "jupyterlab", f"--config={config}"]
    with subprocess.Popen(command, cwd=folder, env=environment) as process:
        try:
            while not (found := [p for p in aside.glob("jpserver-*.json") if p.stat().st_size]):
                assert process.poll() is None
                time.sleep(0.1)
            yield folder, json.loads(found[0].read_bytes())
        finally:
            process.terminate()


@pytest.fixture
def opened(server, browser):
    folder, about = server

    def opened(notebook, kept, *more):
        notebook["cells"] = [*(cell(notebook, name) for name in kept.split()), *more]
        name = save(notebook, folder / f"{secrets.token_hex(4)}.ipynb").name
        return Tab(page, notebook, f"{about['url']}lab/tree/{name}?reset&token={about['token']}")

    with browser.new_page() as page:
        page.set_default_timeout(PATIENCE)
        yield opened


@pytest.mark.slow
def test_run_all_explains_each_cell(opened):
    notebook = solved(
        weakClassifier_predict=changed(PREDICT, ">= threshold, pos", "> threshold, pos"),
        grid_search="def grid_search(x, n_steps):\n    raise NotImplementedError()",
        compute_alpha=f"def compute_alpha(error):\n    raise ValueError({MARKUP!r})",
    )
    kept = f"""setup {PREDICT} check_{PREDICT} grid_search check_grid_search try_grid_search
        compute_alpha check_compute_alpha check_adaboost summary"""
    tab = opened(notebook, kept, code("mistyped"))
    tab.command("notebook:run-all-cells")

    errors = tab.page.locator(".jp-OutputArea-output[data-mime-type$=stderr]")
    expect(errors).to_have_count(6, timeout=PATIENCE)
    *ours, usual = [text.strip() for text in errors.all_inner_texts()]
    assert ours == [
        f"{PREDICT} is not right yet. Edit it, run its cell, then this one.",
        "Once that line is gone from grid_search, run its cell, then this one.",
        "This cell uses grid_search. Come back when check(grid_search) passes.",
        "compute_alpha is not right yet. Edit it, run its cell, then this one.",
        "adaboost is not defined yet. Run the cell that holds it, then this one. "
        "If you did, look at the spelling of its name.",
    ]
    assert "Traceback" in usual
    assert usual.endswith("name 'mistyped' is not defined")
    wrong, stub, raised, summary = tab.page.locator(".bl").all()
    expect(wrong).to_have_css("border-left-color", RED)
    expect(wrong.locator("svg")).to_be_visible()
    assert "on the threshold" in wrong.locator(".bl-hint").inner_text()
    assert "not started, 0 / 5" in stub.inner_text()
    assert f"raised ValueError: {MARKUP}\nAt line 2" in raised.inner_text()
    assert tab.page.locator(".bl img").count() == 0
    assert summary.locator(".bl-head span").all_inner_texts() == ["Points so far", "3 / 100"]


def test_each_state_has_its_own_look_through_edits_and_a_restart(opened):
    tab = opened(solved(), f"setup {PREDICT} {ERROR} check_{ERROR} summary")

    def shows(colour, words):
        box = tab.run(f"check_{ERROR}")
        expect(box).to_contain_text(words, timeout=PATIENCE)
        expect(box).to_have_css("border-left-color", colour)

    tab.command("notebook:run-all-cells")
    shows(GREEN, "10 / 10")
    tab.run(ERROR, changed(ERROR, ".sum()", ".sum("))
    shows(RED, "Its cell has a syntax error")
    tab.run(ERROR, "def something_else(): pass")
    shows(RED, "Its cell no longer defines it")
    tab.run(ERROR, f"import pytest\n{LAB.solution(ERROR)}")
    shows(AMBER, "not in requirements.txt")
    tab.run(ERROR, LAB.solution(ERROR))
    tab.run(PREDICT, changed(PREDICT, "    return ", "    "))
    shows(BLUE, "waiting for exercise 1")
    last_line = tab.cell(f"check_{ERROR}").locator("[data-mime-type$=stderr]")
    expect(last_line).to_have_css("background-color", "rgba(0, 0, 0, 0)")
    tab.restart()
    tab.run("setup")
    tab.run(ERROR)
    shows(BLUE, "whose cell has not been run")
    summary = tab.run("summary")
    expect(summary).to_contain_text("up to 100 more may follow", timeout=PATIENCE)
    assert summary.locator(".bl-off").count() == 0


@pytest.mark.slow
def test_the_audio_players_fit_a_narrow_window(opened):
    tab = opened(solved(), "setup listen")
    tab.command("notebook:run-all-cells")
    tab.command("application:toggle-left-area")
    tab.page.set_viewport_size({"width": 420, "height": 2000})
    players = tab.page.locator("audio")
    expect(players).to_have_count(16, timeout=PATIENCE)
    edges = "all => all.map(each => each.getBoundingClientRect().right)"
    tab.page.wait_for_function("document.querySelector('.jp-Notebook').clientWidth <= 420")
    assert max(players.evaluate_all(edges)) <= 420
    assert min(players.evaluate_all("all => all.map(each => each.clientWidth)")) >= 200
