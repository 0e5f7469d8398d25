"""The marking page: what its desk does, who may reach it, and a marker at a real browser."""

import asyncio
import csv
import http.client
import json
import re
import subprocess
import sys
import threading
import time
import zipfile
from contextlib import closing, suppress

import pytest
from kit import arguments, finals, here, save
from term import (
    WRONG,
    adjust,
    download,
    enter,
    fail_in_the_solutions_too,
    grade,
    made_once,
    page_of,
    text_of,
    work,
)
from tornado import netutil

from autograder.errors import UserError
from autograder.marking import holds, piles
from autograder.marking.desk import Desk
from autograder.marking.piles import Share
from autograder.marking.server import Server

MARKUP = "<img src=x onerror=\"document.title='ran'\"><script>document.title='ran'</script>"
ESSAYS = {"ann": "As $x^2$ is **convex**.", "bo": "As $x^2$ is **convex**.", "cy": f"No. {MARKUP}"}


@made_once
def root(booked):
    """Ann and Bo have one essay, and Ann and Cy one failure, in other words. Di's file is empty."""
    alphas = {"ann": WRONG, "cy": f"{WRONG} * 1"}
    for student, essay in ESSAYS.items():
        save(work(alphas.get(student), essay), booked / f"in/{student}.ipynb")
    (booked / "in/di.ipynb").touch()
    grade(booked, "in")


@pytest.fixture
def desk(root, monkeypatch):
    monkeypatch.chdir(root)
    with closing(Desk(root / "results", None)) as desk:
        yield desk


def seen(desk, *students, question="essay"):
    return {student: desk.view.response(student, question).seen for student in students}


def new_item(desk, words, points):
    desk.set_item("kim", "essay", words, str(points))
    return desk.view.history.rubric("essay")[-1]


def marks(desk):
    desk.publish()
    return finals(desk.view.folder.path)


def piles_of(desk, question):
    found = piles.piles(desk.view.responses(question))
    return [[each.student for each in pile] for pile in found]


def test_like_answers_and_like_failures_are_one_pile(desk):
    assert piles_of(desk, "essay") == [["ann", "bo"], ["cy"]]
    assert piles_of(desk, "compute_alpha") == [["ann", "cy"]]


def test_each_answer_is_in_one_share(desk):
    for response in desk.view.responses("essay"):
        assert sum(Share(number, 3).has(response) for number in (1, 2, 3)) == 1


def test_a_changed_item_changes_all_who_have_it_unless_formgrader_has_marked_them(desk, root):
    item = new_item(desk, "Fair.", 3)
    desk.mark("kim", "essay", seen(desk, "ann", "bo", "cy"), items=[item.id])
    enter(root, "cy", "essay", manual_score=1)
    step = desk.set_item("lee", "essay", "Nearly right.", "4", item)
    assert marks(desk) == {"ann": 8, "bo": 16, "cy": 5, "di": None}
    assert "Nearly right." in text_of(page_of(root, "ann"))
    assert "Nearly right." in (root / "autograded/ann/adaboost/adaboost.ipynb").read_text()
    assert "Nearly right." not in page_of(root, "cy")
    desk.undo("lee", step.id)
    assert marks(desk)["ann"] == 7


def test_undoing_a_new_item_takes_no_later_mark_with_it(desk):
    step = desk.set_item("kim", "essay", "Fair.", "3")
    desk.mark("lee", "essay", seen(desk, "bo"), items=[step.changes[0].subject.item])
    with pytest.raises(UserError, match="marks rest on this item"):
        desk.undo("kim", step.id)


@pytest.mark.slow
def test_a_changed_item_does_not_make_a_mark_count_for_a_new_answer(desk, root):
    item = new_item(desk, "Fair.", 3)
    desk.mark("kim", "essay", seen(desk, "bo"), items=[item.id])
    grade(root, save(work(prose="Another reason."), root / "in/bo.ipynb"))
    desk.set_item("kim", "essay", "Fair.", "4", item)
    assert marks(desk)["bo"] is None


@pytest.mark.slow
def test_removing_an_item_unmarks_its_answers_and_that_can_be_restored(desk, root):
    item = new_item(desk, "Fair.", 3)
    desk.mark("kim", "essay", seen(desk, "bo"), items=[item.id])
    older = (root / "gradebook.db").read_bytes()
    step = desk.set_item("kim", "essay", "", "3", item)
    desk.publish()
    (root / "gradebook.db").write_bytes(older)
    with pytest.raises(UserError, match="older copy"):
        desk.mark("kim", "essay", seen(desk, "ann"), points="1")
    here(root, "report", "--results", "results", "--restore")
    assert marks(desk)["bo"] is None
    desk.undo("kim", step.id)
    assert marks(desk)["bo"] == 15


def test_a_mark_or_an_answer_that_the_marker_has_not_seen_is_not_marked_over(desk, root):
    before = seen(desk, "ann", "bo", "cy")
    adjust(root, "bo", "essay", 2, "--marker", "lee")
    with pytest.raises(UserError, match="marked by lee"):
        desk.mark("kim", "essay", before, points="5")
    grade(root, save(work(prose="Another reason."), root / "in/cy.ipynb"))
    with pytest.raises(UserError, match="has changed"):
        desk.mark("kim", "essay", {"cy": before["cy"]}, points="5")
    assert marks(desk) == {"ann": None, "bo": 14, "cy": None, "di": None}


@pytest.mark.slow
def test_history_keeps_one_table_for_a_sitting(desk, root):
    for points in "123":
        desk.mark("kim", "essay", seen(desk, "ann"), points=points)
        desk.publish()
    assert len(list(root.glob("results/history/grades-*"))) == 1


@pytest.mark.slow
def test_one_of_several_files_is_chosen_by_its_score(desk, root):
    download(root / "hw.zip", draft=work(WRONG), final=work())
    with zipfile.ZipFile(root / "canvas.zip", "w") as archive:
        archive.write(root / "hw.zip", "ed_105_9001_hw.zip")
    grade(root, "canvas.zip")
    desk.look()
    scores = desk.scores("ed_105")
    assert list(scores.values()) == ["4", "12", "12"]
    desk.choose("kim", "ed_105", next(iter(scores)))
    grade(root, "canvas.zip")
    assert marks(desk)["ed_105"] == 4
    assert desk.view.folder.ledgers["ed_105"].record.choices[-1].marker == "kim"
    assert [standing.student for standing, _ in holds.of_whole_work(desk.view)] == ["di"]


def fill_in(root, points):
    with (root / "answers.csv").open(encoding="utf-8-sig", newline="") as file:
        rows = [row | {"points": points} for row in csv.DictReader(file)]
    with (root / "answers.csv").open("w", encoding="utf-8", newline="") as file:
        writer = csv.DictWriter(file, list(rows[0]))
        writer.writeheader()
        writer.writerows(rows)
    return rows


def test_a_sheet_of_answers_comes_back_as_marks_for_those_answers_alone(root):
    command = ["mark", "--results", "results", "--sheet", "answers.csv"]
    here(root, *command)
    assert {row["student"]: row["answer"].split("\n")[0] for row in fill_in(root, 2)} == ESSAYS
    assert "<math" in (root / "answers-answers.html").read_text("utf-8")
    assert "may hold somebody's marks" in here(root, *command, code=2)
    adjust(root, "--from", "answers.csv")
    assert finals(root / "results") == {"ann": 6, "bo": 14, "cy": 6, "di": None}
    grade(root, save(work(prose="Another reason."), root / "in/cy.ipynb"))
    assert "changed after this sheet was made" in adjust(root, "--from", "answers.csv", code=2)


@pytest.fixture
def server(desk):
    sockets, loop = netutil.bind_sockets(0, "127.0.0.1"), asyncio.new_event_loop()
    server = Server(desk, sockets[0].getsockname()[1])
    task = loop.create_task(server.serve(sockets))

    def run():
        with server.worker, closing(loop), suppress(asyncio.CancelledError):
            loop.run_until_complete(task)

    (thread := threading.Thread(target=run)).start()
    yield server
    loop.call_soon_threadsafe(task.cancel)
    thread.join()


def ask(address, path, body=None, **headers):
    """The status and the text. With a body, it is sent as the page's script sends it."""
    host, token = re.fullmatch(r"http://(.*)/\?token=(.*)", address).groups()
    own = {"Cookie": f"boostlab-{host.partition(':')[2]}={token}", "Origin": f"http://{host}"}
    headers = {name: value for name, value in (own | headers).items() if value}
    with closing(http.client.HTTPConnection(host)) as connection:
        connection.request("POST" if body else "GET", path, body and json.dumps(body), headers)
        response = connection.getresponse()
        return response.status, response.read().decode()


def test_only_its_own_page_with_the_token_is_answered(server):
    asked = {"marker": "kim", "question": "essay", "seen": seen(server.desk, "ann"), "points": "1"}
    strangers = [
        {"Cookie": None},
        {"Origin": None},
        {"Origin": "http://localhost:1"},
        {"Host": "other.invalid", "Origin": "http://other.invalid"},
    ]
    for headers in strangers:
        assert ask(server.address, "/api/mark", asked, **headers)[0] == 403
    assert ask(server.address, "/?token=wrong")[0] == 403
    assert ask(server.address, "/history", Cookie=None)[0] == 403
    assert ask(server.address, "/api/mark", asked | {"points": 1})[0] == 400
    assert "from 0 to 5" in ask(server.address, "/api/mark", asked | {"points": "9"})[1]
    assert server.desk.view.history.changes == []
    forwarded = {"Host": "localhost:9000", "Origin": "http://localhost:9000"}
    assert ask(server.address, "/api/mark", asked, **forwarded)[0] == 200


def eventually(root, wanted):
    deadline = time.monotonic() + 120
    while finals(root / "results") != wanted and time.monotonic() < deadline:
        time.sleep(0.05)
    assert finals(root / "results") == wanted


def start_marking(page, server, question):
    page.goto(server.address)
    page.get_by_label("Who is marking?").fill("Kim")
    page.keyboard.press("Enter")
    page.locator(f"a[href$='={question}']").press("Enter")
    page.wait_for_selector("#pile article")


def test_a_question_is_marked_by_keyboard(page, server, root):
    keys, outside = page.keyboard, []
    page.on("request", lambda request: "127.0.0.1" in request.url or outside.append(request.url))
    start_marking(page, server, "essay")
    assert page.locator("#pile math").count() == 1
    keys.type("iSays why.")
    keys.press("Tab")
    keys.type("4\n")
    page.wait_for_selector(".apply[aria-pressed=true]")
    keys.press("Enter")
    page.wait_for_selector("#pile :text('No.')")
    keys.type("cSee me.\n1\n")
    page.wait_for_selector("#finished")
    eventually(root, {"ann": 8, "bo": 16, "cy": 8, "di": None})
    assert "See me." in page_of(root, "cy")
    keys.press("u")
    page.wait_for_selector("#pile :text('No.')")
    keys.type("p1,5\n")
    eventually(root, {"ann": 8, "bo": 16, "cy": 5.5, "di": None})
    assert page.title() != "ran"
    assert outside == []


@pytest.mark.slow
def test_a_member_is_taken_out_and_a_clash_is_shown(page, server, root):
    start_marking(page, server, "compute_alpha")
    page.wait_for_selector("#pile :text('return 0 * 1')")
    page.get_by_label("Hide names").check()
    assert "ann" not in page.locator("#pile .members").first.inner_text()
    page.locator("[data-out=cy]").click()
    page.wait_for_selector("[data-out]", state="detached")
    adjust(root, "ann", "compute_alpha", 1, "--marker", "lee")
    page.keyboard.press("f")
    page.wait_for_selector("#problems :text('marked by lee')")
    page.wait_for_selector("#status:has-text('lee')")
    page.keyboard.type("p2\n")
    page.wait_for_selector("#position:has-text('2 of 2')")
    page.wait_for_selector("#saved:not(:has-text('Saving'))", state="attached")
    assert server.desk.view.response("ann", "compute_alpha").mark.points == 2
    assert server.desk.view.response("cy", "compute_alpha").mark is None


@pytest.mark.slow
def test_a_total_is_given_and_undone(page, server, root):
    start_marking(page, server, "essay")
    page.get_by_role("link", name="Questions and holds").click()
    page.get_by_role("link", name="di Unreadable").click()
    page.get_by_label("Total").fill("3")
    page.keyboard.press("Enter")
    page.wait_for_selector(":text('Given by Kim')")
    eventually(root, {"ann": None, "bo": None, "cy": None, "di": 3})
    page.get_by_role("link", name="History").click()
    page.get_by_role("button", name="Undo").click()
    eventually(root, dict.fromkeys(["ann", "bo", "cy", "di"]))


@pytest.mark.slow
def test_a_test_is_accepted_with_one_click(page, server, root):
    adjust(root, "--everyone", "essay", 1)
    fail_in_the_solutions_too(root, "ann", "extra")
    start_marking(page, server, "essay")
    page.get_by_role("link", name="Questions and holds").click()
    page.get_by_role("button", name="Accept this test").click()
    page.wait_for_selector(".notice", state="detached")
    assert server.desk.view.standing("ann").final.score == 5


@pytest.mark.slow
@pytest.mark.parametrize("width", [360, 1000, 1440])
def test_the_page_suits_any_width_and_both_themes(page, server, width):
    page.set_viewport_size({"width": width, "height": 700})
    start_marking(page, server, "compute_alpha")
    assert page.evaluate("document.documentElement.scrollWidth") == width
    colours = set()
    for scheme in ("light", "dark"):
        page.emulate_media(color_scheme=scheme)
        colours.add(page.evaluate("getComputedStyle(document.body).backgroundColor"))
    assert len(colours) == 2


@pytest.mark.slow
def test_a_kill_loses_nothing_and_the_pages_follow(root):
    command = arguments(["mark", "--results", "results", "--no-browser", "--port", "0"])
    command = [sys.executable, "-P", "-m", "autograder", *command]
    with subprocess.Popen(command, cwd=root, stdout=subprocess.PIPE, text=True) as process:
        try:
            address = next(line.strip() for line in process.stdout if "token=" in line)
            pile = ask(address, "/api/pile", {"question": "essay", "students": ["ann", "bo"]})
            asked = {"marker": "kim", "question": "essay", "seen": json.loads(pile[1])["seen"]}
            assert ask(address, "/api/mark", asked | {"points": "2"})[0] == 200
        finally:
            process.kill()
    assert finals(root / "results")["ann"] is None
    eventually(root, {"ann": 6, "bo": 14, "cy": None, "di": None})
