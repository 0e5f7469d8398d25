"""All that a child is told and asked. It replies to each request with a list of outcomes."""

from typing import Any

import msgspec

MAX_ASSERTION = 1_500  # characters of what a failed one says


class Startup(msgspec.Struct):
    """What a new Python is told, before it becomes a child or a server of children."""

    folder: str  # the sandbox's own
    release: str
    shared: list[str]  # the folders of `shared_data`
    libraries: list[str]
    preload: list[str]  # modules
    setups: dict[str, str]  # each notebook's setup cell
    draws: bool  # checks may ask for figures
    memory_mb: float
    disk_mb: float
    # For a fork:
    control: int = -1  # the socket on which children are asked for
    readable: list[str] = []
    listable: list[str] = []
    closed: list[str] = []  # to other users, where there is no Landlock
    # For a new process:
    judge: int = 0
    profile: str = ""  # Seatbelt's


class Hello(msgspec.Struct):
    pid: int
    cannot_confine: str = ""
    cannot_start: str = ""


class Step(msgspec.Struct, frozen=True):
    """A statement, or in the shell a whole cell."""

    place: str
    line: int
    source: str
    sets: tuple[str, ...] = ()  # if it fails, its error explains why these names are missing
    is_ours: bool = False  # an import that fails stops our cells, but not a student's
    explains: bool = False  # its asserts are rewritten, to show their values
    records: bool = False  # what it prints and draws is kept


class Signature(msgspec.Struct, frozen=True):
    """What a stand-in has to know about the solution that it calls."""

    params: list[str] | None = None  # of a function that is checked on plain values
    methods: list[str] | None = None  # of a class
    properties: list[str] = []  # those of the methods that are read like attributes


class Reply(msgspec.Struct):
    """An outcome, as it travels."""

    value: Any = None  # packed
    error: str = ""
    kind: str = ""
    file: str = ""
    line: int = 0
    fatal: bool = False
    is_refused: bool = False


class Report(msgspec.Struct, frozen=True):
    """More about a cell that is recorded, or is ours and fails. Its JSON is the outcome's value."""

    place: str = ""  # the outcome may be that of an earlier cell, which left a name undefined
    line: int = 0  # the cell's own line that was running when it failed
    text: str = ""  # all that a failed assertion says
    outputs: list[Any] = []


class Request(msgspec.Struct, frozen=True, tag=True):
    pass


class Reset(Request, frozen=True):
    """Start again from the names that this notebook's setup cell defines."""

    notebook: str


class OpenShell(Request, frozen=True):
    """Start again from no names, and run each step as IPython runs a cell."""


class SkipWaiting(Request, frozen=True):
    """From now on, waiting and rendering take no time. They change no checked result."""


class Replace(Request, frozen=True):
    """Let the reference answer for these exercises, and no longer for any others."""

    signatures: dict[str, Signature]
    mimic: bool = False  # results take the form that the student's own function gives them


class Execute(Request, frozen=True):
    step: Step
    seconds: float


class Call(Request, frozen=True):
    """Call a function on each input."""

    name: str
    inputs: str  # JSON already, since it is the same for the whole class
    seconds: float


class Serve(Request, frozen=True):
    """Be the reference. Arguments are brought into the form of these typical ones."""

    examples: dict[str, list]
    exercises: list[str]  # in their order


class Borrow(Request, frozen=True):
    """Take these variables and functions from the student's child, for a test to use."""

    names: list[str]


AnyRequest = Reset | OpenShell | SkipWaiting | Replace | Execute | Call | Serve | Borrow
encode = msgspec.msgpack.Encoder().encode
decode = msgspec.msgpack.Decoder(AnyRequest).decode
