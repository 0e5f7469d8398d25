"""The message of a hidden assert, in the instructor's own words and without any value."""

import ast
import re
from contextlib import suppress

from boostlab.statements import statements

GAP = "…"  # in place of a value
_FIELD = re.compile(r"\{[^{}]*\}")
_PERCENT = re.compile(r"%(?:\(\w+\))?[-+#0-9.]*[a-zA-Z]")
_KEYWORDS = ("msg", "err_msg")
# Which argument is the message, in nose, unittest and numpy.testing.
_POSITIONS = dict.fromkeys(["assert_true", "assert_false", "assertTrue", "assertFalse"], 1)
_POSITIONS |= dict.fromkeys(["assert_equal", "assertEqual", "assert_array_equal"], 2)


def of(failed: ast.stmt, cell: str) -> str:
    """`failed` is a statement in the source `cell`. Nothing is run."""
    message = _message_in(failed)
    if isinstance(message, ast.Name):
        message = _assigned(message.id, failed, cell)
    words = _words(message).strip()
    return words if re.search(r"\w", words) else ""


def _message_in(node: ast.AST) -> ast.expr | None:
    match node:
        case ast.Assert(msg=message) | ast.Raise(exc=ast.Call(args=[message])):
            return message
        case ast.Expr(ast.Call(ast.Name(name) | ast.Attribute(attr=name), args, keywords)):
            if name in _POSITIONS and len(args) > _POSITIONS[name]:
                return args[_POSITIONS[name]]
            if name.startswith("assert"):
                return next((each.value for each in keywords if each.arg in _KEYWORDS), None)
    return None


def _assigned(name: str, failed: ast.stmt, cell: str) -> ast.expr | None:
    """A variable that serves for anything but messages may hold an input or an expected value."""
    nodes = [node for statement in statements(cell) for node in statement.nodes()]
    messages = set(map(_message_in, nodes))
    uses = [node for node in nodes if isinstance(node, ast.Name) and node.id == name]
    if any(isinstance(use.ctx, ast.Load) and use not in messages for use in uses):
        return None
    value = None
    for node in nodes:
        if isinstance(node, ast.Assign) and node.targets[0] in uses:
            value = node.value
        elif isinstance(node, ast.stmt) and ast.dump(node) == ast.dump(failed):
            break
    return value


def _words(node: ast.expr | None) -> str:
    match node:
        case ast.Constant(str(text)):
            return text
        case ast.JoinedStr(parts):
            text = ""
            for part in parts:
                if isinstance(part, ast.FormattedValue):
                    text = _without_echo(text, part.value)
                text += _words(part)
            return text
        case ast.BinOp(left, ast.Add(), right):
            return _words(left) + _words(right)
        case ast.BinOp(template, ast.Mod()):
            return _PERCENT.sub(GAP, _words(template)).replace("%%", "%")
        case ast.Call(ast.Attribute(template, "format")):
            return _FIELD.sub(GAP, _words(template))
    return GAP


def _without_echo(text: str, expression: ast.expr) -> str:
    """Python turns f"{mean(x)=}" into the text "mean(x)=" and a value. That text is code."""
    if text.rstrip().endswith("="):
        for start in range(len(text)):
            with suppress(SyntaxError):
                echo = ast.parse(f"({text.rstrip()[start:-1]})", mode="eval").body
                if ast.dump(echo) == ast.dump(expression) and not text[start].isspace():
                    return text[:start]
    return text
