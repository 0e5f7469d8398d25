"""Serve the marking page on the loopback address, to those who have its token.

Answers are shown from the desk's view at once. All that takes the folder's lock waits its turn
in one other thread.
"""

import asyncio
import json
import logging
import secrets
import time
from collections import defaultdict
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from typing import Any, TypeVar
from urllib.parse import quote

import msgspec
from tornado import httpserver, web

from autograder.errors import UserError
from autograder.marking import pages
from autograder.marking.desk import Desk
from autograder.marking.piles import Share
from autograder.marks.decisions import Item
from autograder.nbgrader.gradebook.entering import Step

T = TypeVar("T")
HOSTS = ("127.0.0.1", "localhost", "[::1]")  # with any port, as SSH may forward another
PRESENT = 15  # seconds for which a marker counts as at work
MAX_REQUEST = 2_000_000  # bytes
HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; connect-src 'self'; style-src 'unsafe-inline'; "
        "img-src data:; form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
    ),
    "X-Content-Type-Options": "nosniff",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "Cache-Control": "no-store",
}


class Server:
    def __init__(self, desk: Desk, port: int) -> None:
        self.desk, self.token = desk, secrets.token_hex(24)
        self.cookie = f"boostlab-{port}"  # browsers share cookies among a host's ports
        self.address = f"http://127.0.0.1:{port}/?token={self.token}"
        self.worker = ThreadPoolExecutor(1)
        self._last_seen: dict[str, tuple[str, float]] = {}  # each marker's question, and when

    async def serve(self, sockets: list) -> None:
        """Until it is cancelled."""
        routes: list = [
            (r"/(|question|student|history)", Page),
            (r"/document", Document),
            (r"/api/(\w+)", ApiCall),
            (r"/static/(common|question|settle)\.js", Script),
        ]
        app = web.Application(routes, server=self, log_function=lambda handler: None)
        (listener := httpserver.HTTPServer(app, max_body_size=MAX_REQUEST)).add_sockets(sockets)
        try:
            while True:
                await asyncio.sleep(0.1)
                if self.desk.is_due:
                    await self._publish()
        finally:
            listener.stop()

    async def _publish(self) -> None:
        try:
            await self.run(self.desk.publish)
        except UserError as error:
            logging.getLogger(__name__).warning("The pages are not up to date. %s", error)

    async def run(self, work: Callable[..., T], *arguments: Any) -> T:
        try:
            return await asyncio.wrap_future(self.worker.submit(work, *arguments))
        except OSError as error:
            raise UserError.of_file(error) from None

    def note(self, marker: str, question: str) -> None:
        self._last_seen[marker] = question, time.monotonic()

    def markers(self) -> dict[str, list[str]]:
        """Those at work, by question."""
        found = defaultdict(list)
        for marker, (question, when) in self._last_seen.items():
            if marker and time.monotonic() - when < PRESENT:
                found[question].append(marker)
        return found


class Guarded(web.RequestHandler):
    @property
    def server(self) -> Server:
        return self.settings["server"]

    @property
    def desk(self) -> Desk:
        return self.server.desk

    def set_default_headers(self) -> None:
        for name, value in HEADERS.items():
            self.set_header(name, value)

    def prepare(self) -> None:
        request, server = self.request, self.server
        origin = request.headers.get("Origin")
        is_foreign = origin != f"http://{request.host}" and (origin or request.method != "GET")
        token = self.get_query_argument("token", None)
        given = token or self.get_cookie(server.cookie) or ""
        if request.host_name not in HOSTS or is_foreign:
            self.refuse(403, "This page answers only at its own address on this machine.")
        elif not secrets.compare_digest(given.encode(), server.token.encode()):
            self.refuse(403, "Open the address that `boostlab mark` printed, with its token.")
        elif token and request.method == "GET":
            self.set_cookie(server.cookie, token, httponly=True, samesite="Lax")
            self.redirect("/")

    def refuse(self, status: int, message: str) -> None:
        self.set_status(status)
        self.set_header("Content-Type", "text/plain; charset=utf-8")
        self.send(message)

    def send(self, text: str) -> None:
        self.finish(text.encode(errors="replace"))

    def write_error(self, status_code: int, **details: Any) -> None:
        error = details.get("exc_info", (None, None))[1]
        if isinstance(error, UserError):
            self.refuse(409, str(error))
        elif isinstance(error, msgspec.MsgspecError | web.HTTPError):
            self.refuse(getattr(error, "status_code", 400), str(error))
        else:
            self.refuse(status_code, "boostlab failed. Its terminal shows why.")

    def log_exception(self, kind: Any, error: BaseException | None, traceback: Any) -> None:
        if not isinstance(error, UserError | msgspec.MsgspecError | web.HTTPError):
            super().log_exception(kind, error, traceback)

    def number(self, name: str, default: int) -> int:
        with suppress(ValueError):
            return max(default, int(self.get_argument(name, "")))
        return default


class Page(Guarded):
    async def get(self, name: str) -> None:
        await self.server.run(self.desk.look)
        view = self.desk.view
        match name:
            case "question":
                of = self.number("of", 1)
                share = Share(min(of, self.number("share", 1)), of)
                self.send(pages.question(view, self.get_argument("name"), share))
            case "student":
                self.send(pages.student(view, self.get_argument("name", strip=False)))
            case "history":
                self.send(pages.history(view, self.number("skip", 0)))
            case _:
                self.send(pages.overview(view, self.server.markers(), self.desk.notes))


class Script(Guarded):
    def get(self, name: str) -> None:
        self.set_header("Content-Type", "text/javascript; charset=utf-8")
        self.finish((pages.HERE / "static" / f"{name}.js").read_bytes())


class Document(Guarded):
    def get(self) -> None:
        """A student's file is only ever downloaded, never shown as part of this site."""
        view, name = self.desk.view, self.get_argument("name", strip=False)
        response = view.response(self.get_argument("student"), self.get_argument("question"))
        if (data := view.answer(response).documents.get(name)) is None:
            raise web.HTTPError(404)
        file = quote(name.rpartition("/")[2], errors="replace")
        self.set_header("Content-Type", "application/octet-stream")
        self.set_header("Content-Disposition", f"attachment; filename*=utf-8''{file}")
        self.finish(data)


class Asked(msgspec.Struct, forbid_unknown_fields=True):
    """All that the script may send. Each call reads what it needs."""

    marker: str = ""
    question: str = ""
    share: Share = Share()
    student: str = ""
    students: list[str] = []
    seen: dict[str, str] = {}
    points: str | None = None
    items: list[str] | None = None
    comment: str | None = None
    words: str = ""
    old: Item | None = None
    step: str = ""
    key: str = ""
    divide: bool = False


class ApiCall(Guarded):
    async def post(self, name: str) -> None:
        asked = msgspec.json.decode(self.request.body, type=Asked)
        reply = await self._read(name, asked) or await self._decide(name, asked)
        self.set_header("Content-Type", "application/json")
        self.finish(json.dumps(reply))

    async def _read(self, name: str, asked: Asked) -> dict | None:
        desk, server = self.desk, self.server
        match name:
            case "pile" if asked.students:
                return pages.pile(desk.view, asked.question, asked.students)
            case "answer":
                response = desk.view.response(asked.student, asked.question)
                return {"html": pages.answer(desk.view, response)}
            case "progress" if asked.share.of > 0:
                server.note(asked.marker, asked.question)
                await server.run(desk.look)
                found = pages.progress(desk.view, asked.question, asked.share)
                return found | {"markers": server.markers()[asked.question]}
            case "scores":
                return {"scores": await server.run(desk.scores, asked.student)}
        return None

    async def _decide(self, name: str, asked: Asked) -> dict:
        desk, run, marker = self.desk, self.server.run, " ".join(asked.marker.split())[:100]
        if not marker:
            raise UserError("Give your name first, at the top of the page.")
        match name:
            case "mark" if asked.seen:
                given = asked.question, asked.seen, asked.points, asked.items, asked.comment
                step, responses = await run(desk.mark, marker, *given)
                return _done(step) | {"marked": pages.marked(responses)}
            case "item":
                item = asked.question, asked.words, asked.points or "", asked.old
                step = await run(desk.set_item, marker, *item)
                return _done(step) | {"items": [change.subject.item for change in step.changes]}
            case "accept":
                return _done(await run(desk.accept, marker, asked.question))
            case "undo":
                return _done(await run(desk.undo, marker, asked.step))
            case "choose":
                await run(desk.choose, marker, asked.student, asked.key, asked.divide)
                return {"notes": []}
        raise web.HTTPError(400)


def _done(step: Step) -> dict:
    return {"step": step.id if step.changes else None, "notes": step.notes}
