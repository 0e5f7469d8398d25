"""All that knows nbgrader.

| Part       | Is                                                              |
|------------|-----------------------------------------------------------------|
| settings   | A course's settings, read without importing nbgrader            |
| stock/     | nbgrader's own steps, such as taking the solutions out          |
| gradebook/ | Its gradebook, which holds all that people decide               |
| commands/  | Its commands and formgrader's buttons, on top of our engine     |
"""

import os
import sys
import sysconfig
from importlib import import_module
from typing import Any


def configure(config: Any) -> None:
    """For nbgrader_config.py. Every nbgrader command runs this, so it imports none of the engine.

    nbgrader's own settings reach only its preprocessors, and a renamed or damaged file never gets
    as far as those. So the `start` of each step is wrapped, for the configs that call this.
    """
    config.Boostlab.setdefault("cluster", None)  # that the section exists marks the course as ours
    config.ExportApp.setdefault("plugin_class", "autograder.nbgrader.commands.export.WithoutHeld")
    if "nbgrader" not in sys.modules:  # only the settings are being read
        return
    from nbgrader import converters
    from nbgrader.exchange.default import ExchangeReleaseFeedback

    find_alembic()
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


def find_alembic() -> None:
    """nbgrader runs it from PATH to make a gradebook, which fails unless the venv is activated."""
    scripts, path = sysconfig.get_path("scripts"), os.environ.get("PATH", os.defpath)
    if scripts not in path.split(os.pathsep):
        os.environ["PATH"] = os.pathsep.join([path, scripts])
