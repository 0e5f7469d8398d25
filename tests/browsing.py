"""What the browser tests share. Importing it skips them where there is no browser."""

import shutil

import pytest

sync_api = pytest.importorskip("playwright.sync_api")
expect = sync_api.expect
NAMES = ("chromium", "chromium-browser", "google-chrome")
CHROMIUM = next(filter(None, map(shutil.which, NAMES)), None)
PATIENCE = 120_000  # milliseconds; only a failing test waits this long
if not CHROMIUM:
    pytest.skip("chromium is not on PATH", allow_module_level=True)
