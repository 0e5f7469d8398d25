"""One student's feedback.html."""

from autograder.result import Result
from boostlab import display


def page(result: Result) -> str:
    return f"<style>{display.STYLE}</style>" + "".join(map(display.html, result.exercises))
