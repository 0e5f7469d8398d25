"""Two labs, each one notebook, with right and wrong answers. Their cells have arbitrary ids."""

import textwrap

from authoring import asserts, new
from kit import ROOT, code, save


def answer(source):
    name = textwrap.dedent(source).split()[1].split("(")[0].rstrip(":")
    return new(f"cell-{name}", source, solution=True)


def checked(source, points=2):
    return asserts(f"cell-{sum(map(ord, source))}", points, source)


def write(root, name, cells):
    """A course with just this notebook."""
    root.mkdir(exist_ok=True)
    for file in ("boostlab.toml", "nbgrader_config.py"):
        (root / file).write_bytes((ROOT / file).read_bytes())
    cells = [each | {"id": f"c{number}"} for number, each in enumerate(cells)]
    kernel = {"name": "python3", "display_name": "Python 3", "language": "python"}
    notebook = {"cells": cells, "metadata": {"kernelspec": kernel}}
    save(notebook | {"nbformat": 4, "nbformat_minor": 5}, root / f"source/{name}/{name}.ipynb")
    return root


LOGISTIC = [
    code("""
        import matplotlib.pyplot as plt
        import numpy as np
        from boostlab import check

        RATE = 0.5

        def problem(rng, n):
            return rng.normal(size=3), rng.normal(size=(n, 3)), rng.integers(2, size=n)
        """),
    answer("""
        def sigmoid(z):
            ### BEGIN SOLUTION
            return 1 / (1 + np.exp(-z))
            ### END SOLUTION
        """),
    checked("check(sigmoid, inputs=lambda rng, n: (rng.normal(size=n),))"),
    answer("""
        def gradient(w, X, y):
            ### BEGIN SOLUTION
            return X.T @ (sigmoid(X @ w) - y) / len(y)
            ### END SOLUTION
        """),
    checked("check(gradient, inputs=problem)"),
    answer("""
        def descend(w, X, y, steps=5):
            sizes = []
            for _ in range(steps):
                ### BEGIN SOLUTION
                w = w - RATE * gradient(w, X, y)
                ### END SOLUTION
                sizes.append(np.linalg.norm(w))
            return w, sizes
        """),
    checked("check(descend, inputs=problem)"),
    answer("""
        class Model:
            def fit(self, X, y):
                ### BEGIN SOLUTION
                self.w, _ = descend(np.zeros(X.shape[1]), X, y)
                return self
                ### END SOLUTION

            def predict(self, X):
                ### BEGIN SOLUTION
                return sigmoid(X @ self.w) > 0.5
                ### END SOLUTION
        """),
    checked("""
        check(
            Model,
            inputs=lambda rng, n: (*problem(rng, n)[1:], rng.normal(size=(9, 3))),
            driver=lambda Model, X, y, new: Model().fit(X, y).predict(new),
        )
        """),
    answer("""
        def plot_chances(z, y):
            ### BEGIN SOLUTION
            grid = np.linspace(-4, 4, 100)
            plt.plot(grid, sigmoid(grid))
            plt.scatter(z, y)
            ### END SOLUTION
        """),
    checked("check(plot_chances, inputs=lambda r, n: (r.normal(size=n), r.integers(2, size=n)))"),
]
LOGISTIC_RIGHT = {
    "loops": {
        "sigmoid": "import math\ndef sigmoid(z):\n    return [1 / (1 + math.exp(-v)) for v in z]",
        "gradient": """
            def gradient(w, X, y):
                errors = [p - label for p, label in zip(sigmoid(X @ w), y)]
                return [sum(e * x[j] for e, x in zip(errors, X)) / len(X) for j in range(len(w))]
            """,
        "descend": """
            def descend(w, X, y, steps=5):
                sizes = np.zeros(steps)
                for step in range(steps):
                    w -= RATE * np.array(gradient(w, X, y))
                    sizes[step] = (w @ w) ** 0.5
                return [list(w), sizes]
            """,
        "Model": """
            class Model:
                def fit(self, X, y):
                    self.weights = descend(np.zeros(3), X, y)[0]
                    return self
                def predict(self, X):
                    return [1 if x @ self.weights > 0 else 0 for x in X]
            """,
    },
    "columns": {
        "sigmoid": "sigmoid = lambda z: 0.5 + 0.5 * np.tanh(z / 2)",
        "plot_chances": """
            def plot_chances(z, y):
                fig, ax = plt.subplots(figsize=(3, 3))
                ax.plot(z[y == 1], y[y == 1], "g^")
                ax.plot(z[y == 0], y[y == 0], "ro")
                grid = np.linspace(4, -4, 2000)
                ax.plot(grid, sigmoid(grid), "k--", label="chance")
                ax.legend()
                plt.show()
                return fig
            """,
    },
}
LOGISTIC_WRONG = [
    ("sigmoid", "np.exp(-z)", "np.exp(z)"),
    ("gradient", " / len(y)", ""),
    ("descend", "w - RATE", "w + RATE"),
    ("Model", "> 0.5", "> 0"),
    ("plot_chances", "scatter(z, y)", "scatter(y, z)"),
    ("plot_chances", "sigmoid(grid)", "sigmoid(2 * grid)"),
]

LIBRARY = [
    code("""
        import pandas as pd
        from collections import Counter
        from boostlab import check

        WORDS = "The cat sat, and a dog ran to the old mat!".split()

        def sentence(rng, n):
            return " ".join(rng.choice(WORDS, 2 * n))

        def loans(rng, n):
            columns = {
                "branch": rng.choice(["north", "south", "east"], n + 2),
                "days": rng.integers(1, 30, n + 2),
                "lent": pd.Timestamp("2026-01-01") + pd.to_timedelta(rng.integers(90, size=n + 2), "D"),
            }
            return pd.DataFrame(columns, index=rng.permutation(n + 2) + 100)
        """),  # noqa: E501
    answer("""
        def words(text):
            ### BEGIN SOLUTION
            return [word.strip(",!").lower() for word in text.split()]
            ### END SOLUTION
        """),
    checked('assert words("A dog, a cat!") == ["a", "dog", "a", "cat"]'),
    answer("""
        def shared(a, b):
            ### BEGIN SOLUTION
            return set(words(a)) & set(words(b))
            ### END SOLUTION
        """),
    checked("check(shared, inputs=lambda rng, n: (sentence(rng, n), sentence(rng, n)))"),
    answer("""
        def profile(text):
            ### BEGIN SOLUTION
            return {"counts": Counter(words(text)), "title": text.title()}
            ### END SOLUTION
        """),
    checked("check(profile, inputs=sentence)"),
    answer("""
        def mean_days(table):
            ### BEGIN SOLUTION
            return table.groupby("branch")["days"].mean()
            ### END SOLUTION
        """),
    checked("check(mean_days, inputs=loans)"),
    answer("""
        def overdue(table, limit):
            ### BEGIN SOLUTION
            late = table[table["days"] > limit]
            return late.assign(back=late["lent"] + pd.to_timedelta(late["days"], "D"))
            ### END SOLUTION
        """),
    checked("check(overdue, inputs=lambda rng, n: (loans(rng, n), int(rng.integers(5, 20))))"),
    answer("""
        def plot_branches(table, ax):
            ### BEGIN SOLUTION
            means = mean_days(table)
            ax.bar(means.index, means)
            ### END SOLUTION
        """),
    checked("""
        import matplotlib.pyplot as plt
        check(plot_branches, inputs=lambda rng, n: (loans(rng, n), plt.gca()))
        """),
]
LIBRARY_RIGHT = {
    "plain-python": {
        "shared": "def shared(a, b):\n    return sorted({w for w in words(a) if w in words(b)})",
        "profile": """
            def profile(text):
                found = words(text)
                return dict(title=text.title(), counts={w: found.count(w) for w in sorted(found)})
            """,
        "mean_days": """
            def mean_days(table):
                return {b: table.days[table.branch == b].mean() for b in sorted(set(table.branch))}
            """,
        "plot_branches": """
            def plot_branches(table, ax):
                means = mean_days(table)
                return ax.bar(range(len(means)), list(means.values()), width=0.3, color="red")
            """,
    },
    "pandas": {
        "profile": """
            def profile(text):
                return {"title": text.title(), "counts": pd.Series(words(text)).value_counts()}
            """,
        "mean_days": """
            def mean_days(table):
                return table.pivot_table("days", "branch").squeeze(axis=1).rename("mean")
            """,
        "overdue": """
            def overdue(table, limit):
                table.insert(0, "back", [a + pd.Timedelta(days=d) for a, d in zip(table.lent, table.days)])
                return table.query("days > @limit").astype({"days": float})
            """,  # noqa: E501
        "plot_branches": "def plot_branches(table, ax):\n    mean_days(table).plot.bar(ax=ax)",
    },
}
LIBRARY_WRONG = [
    ("words", ".lower()", ""),
    ("shared", "&", "|"),
    ("profile", "text.title()", "text.capitalize()"),
    ("mean_days", ".mean()", ".median()"),
    ("mean_days", ".mean()", ".mean().to_numpy()"),
    ("overdue", "> limit]", "> limit].reset_index(drop=True)"),
    ("overdue", '"D"', '"h"'),
    ("plot_branches", "ax.bar(", "ax.barh("),
]
