"""nbgrader's own commands and formgrader's buttons, on top of our engine."""

from importlib import import_module
from typing import Any

from autograder.nbgrader.gradebook import find_alembic


def configure(config: Any) -> None:
    """For nbgrader_config.py. Every nbgrader command runs this, so it imports none of the engine.

    nbgrader's own settings reach only its preprocessors, and a renamed or damaged file never gets
    as far as those. So the `start` of each step is wrapped, for the configs that call this.
    """
    from nbgrader import converters
    from nbgrader.exchange.default import ExchangeReleaseFeedback

    find_alembic()
    config.Boostlab.setdefault("cluster", None)  # that the section exists marks the course as ours
    config.ExportApp.setdefault("plugin_class", "autograder.nbgrader.commands.export.WithoutHeld")
    _wrap(converters.GenerateAssignment, "generate", "start")
    _wrap(converters.Autograde, "autograde", "start")
    _wrap(converters.GenerateFeedback, "feedback", "generate")
    _wrap(ExchangeReleaseFeedback, "feedback", "release")


def _wrap(step: Any, module: str, function: str) -> None:
    def start(app: Any) -> None:
        if "Boostlab" not in app.config:  # another course on the same server
            return app.stock_start()
        return getattr(import_module(f"{__name__}.commands.{module}"), function)(app)

    if "stock_start" not in vars(step):
        step.stock_start, step.start = step.start, start
