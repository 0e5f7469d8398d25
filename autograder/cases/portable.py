"""The source of a function, in a form that runs away from the file in which it was written."""

import ast


def as_def(node: ast.Lambda, name: str) -> str:
    return f"def {name}({ast.unparse(node.args)}):\n    return {ast.unparse(node.body)}"
