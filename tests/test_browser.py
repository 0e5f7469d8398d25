"""Both reports, in a real browser."""

import pytest
from browsing import PATIENCE, expect
from classes import MARKUP, ODD_ID, small_class, written

from autograder.reports import rendering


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


def test_the_table_keeps_its_search_and_order_after_back(page, out):
    page.goto((out / "report.html").as_uri())
    students = page.locator("#table a")
    page.get_by_role("button", name="Score").click()
    page.get_by_role("button", name="Score").click()
    page.get_by_role("searchbox").fill("strict")
    students.first.click()
    page.go_back()
    expect(students).to_have_text(["zoë", "=1+1"], timeout=PATIENCE)
    assert page.get_by_role("searchbox").input_value() == "strict"


@pytest.mark.parametrize(
    ("words", "found"), [("held", ["bo", "cy"]), ("flagged", [ODD_ID]), ("not started", [ODD_ID])]
)
def test_the_table_finds_who_needs_a_look(page, out, words, found):
    page.goto((out / "report.html").as_uri())
    page.get_by_role("searchbox").fill(words)
    assert page.locator("#table a").all_inner_texts() == found


def test_markdown_runs_nothing_and_loads_nothing_even_without_the_page_s_policy(page, tmp_path):
    text = (
        "![a](a.png) <img src='b.png' onerror='ran=1'> $\\frac{1}{2}$\n\n"
        "<script>ran=1</script><svg onload='ran=1'></svg><style>@import 'c.css'</style>"
    )
    (path := tmp_path / "page.html").write_text(rendering.markdown(text), "utf-8")
    requests = []
    page.on("request", lambda request: requests.append(request.url))
    page.goto(path.as_uri())
    assert requests == [path.as_uri()]
    assert page.evaluate("window.ran") is None
    assert page.locator("math mfrac").count() == 1
