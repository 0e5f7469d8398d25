"""Find syntax that this Python reads, but the grader's may not."""

import ast
import io
import sys
import tokenize
import warnings

GRADER_PYTHON = (3, 11)  # the oldest that the grader runs on


def too_new(source: str) -> str:
    """What is too new in this source, which must be valid here."""
    if sys.version_info[:2] <= GRADER_PYTHON:
        return ""
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            ast.parse(source, feature_version=GRADER_PYTHON)
    except SyntaxError as error:
        return error.msg
    return _in_f_strings(source)


def _in_f_strings(source: str) -> str:
    """`feature_version` overlooks what Python 3.12 first allowed between an f-string's braces."""
    quotes: list[str] = []  # of the f-strings that are open
    for token in tokenize.generate_tokens(io.StringIO(source).readline):
        kind = tokenize.tok_name[token.type]
        is_own_text = kind in ("FSTRING_MIDDLE", "FSTRING_END")
        for quote in quotes[:-1] if is_own_text else quotes:
            if quote in token.string:
                return f"an f-string in {quote} has {quote} between its braces"
            if "\\" in token.string or kind == "COMMENT":
                return "an f-string has a backslash or a comment between its braces"
            if "\n" in token.string and len(quote) == 1:
                return "an f-string has a line break between its braces"
        if kind == "FSTRING_START":
            quotes.append(token.string.lstrip("fFrR"))
        elif kind == "FSTRING_END":
            quotes.pop()
    return ""
