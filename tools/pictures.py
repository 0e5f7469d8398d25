"""Make the README's pictures, docs/check.png and docs/report.png: `python -m tools.pictures`."""

import io
import shutil
import tempfile
from contextlib import chdir
from pathlib import Path
from typing import Any

from PIL import Image
from playwright.sync_api import sync_playwright

from autograder.course import BUILT_IN, Course
from boostlab import display
from boostlab.selfcheck import judge
from tools.demo import demo

EXERCISE = "weakClassifier_predict"
PAGE = "body{margin:0;font:14px system-ui,sans-serif;color:#1d2329}main{padding:10px}"


def failing_check() -> str:
    """What `check` shows a student who writes > for >=."""
    lab, names = Course(BUILT_IN).assignment(), dict[str, Any]()
    exec("import numpy as np", names)
    exec(lab.solution(EXERCISE).replace(">= threshold, pos", "> threshold, pos"), names)
    with chdir(lab.source):
        verdict = judge(EXERCISE, names, names)
    return f"<style>{PAGE}{display.STYLE}</style><main>{display.html(verdict)}</main>"


def save(png: bytes, name: str) -> None:
    image = Image.open(io.BytesIO(png)).convert("RGB")
    image.quantize(256, Image.Quantize.MAXCOVERAGE).save(BUILT_IN / "docs" / name, optimize=True)
    print(f"Wrote docs/{name}")


def main() -> None:
    with tempfile.TemporaryDirectory() as aside, chdir(aside):
        demo(Path("demo"))  # the report shows this path
        with sync_playwright() as playwright:
            browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
            page = browser.new_page(viewport={"width": 700, "height": 600}, device_scale_factor=1.5)
            page.set_content(failing_check())
            save(page.locator("main").screenshot(), "check.png")

            page.set_viewport_size({"width": 1000, "height": 600})
            page.goto(Path(aside, "demo", "results", "report.html").as_uri())
            last = page.locator("#named details").nth(2).bounding_box()
            assert last
            page.set_viewport_size({"width": 1000, "height": int(last["y"] + last["height"])})
            save(page.screenshot(), "report.png")


if __name__ == "__main__":
    main()
