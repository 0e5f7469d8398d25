"""One time limit, on every system."""

import sys
import textwrap
import time

import pytest

from boostlab import calls
from boostlab.clock import OUT_OF_TIME, TICK, Clock

SPIN = "def spin():\n    while True: pass\n"
ENDLESS = {
    "a plain loop": "spin()",
    "except Exception": """
        while True:
            try: spin()
            except Exception: pass
    """,
    "a bare except": """
        while True:
            try: spin()
            except: pass
    """,
    "a bare except that continues": """
        while True:
            try: spin()
            except: continue
    """,
    "one within another": """
        def inner():
            while True:
                try: spin()
                except: pass
        while True:
            try:
                while True:
                    try: inner()
                    except BaseException as error: print(error)
            except: pass
    """,
    "a bare except that returns": """
        try: spin()
        except: return 0
    """,
    "a loop in the handler": """
        try: spin()
        except: spin()
    """,
}


def outcomes_of(body, clock, calls_made=2):
    namespace = {}
    exec(f"{SPIN}def answer():\n{textwrap.indent(textwrap.dedent(body), '    ')}", namespace)
    return calls.run(namespace["answer"], [[]] * calls_made, namespace, clock)


@pytest.mark.parametrize("body", ENDLESS.values(), ids=ENDLESS)
def test_an_endless_loop_is_stopped(body):
    tracer = sys.gettrace()
    last = outcomes_of(body, Clock(TICK))[-1]
    assert last.error == OUT_OF_TIME
    assert last.fatal
    assert sys.gettrace() is tracer


def test_nothing_is_raised_after_the_block():
    outcomes_of(ENDLESS["a bare except"], Clock(TICK))
    end = time.process_time() + 3 * TICK
    while time.process_time() < end:
        pass
    assert outcomes_of("return 1", Clock(TICK))[0].value == 1


def test_waiting_is_not_counted():
    (outcome,) = outcomes_of("import time; time.sleep(0.4); return 1", Clock(2 * TICK), 1)
    assert outcome.value == 1


def test_a_free_frame_is_not_counted():
    body = """
        import time
        end = time.process_time() + 0.3
        while time.process_time() < end: pass
    """
    clock = Clock(2 * TICK, is_free=lambda frame: frame.f_code.co_name == "answer")
    assert outcomes_of(body, clock, 1)[0].error == ""
