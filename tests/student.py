"""A real kernel in a student's folder, driven cell by cell as JupyterLab drives it."""

import os
import re
import shutil
import sys
import textwrap
from contextlib import contextmanager
from dataclasses import dataclass

from jupyter_client.kernelspec import KernelSpec, KernelSpecManager
from jupyter_client.manager import KernelManager
from kit import LAB, SETUP, blank, cell

PATIENCE = 300  # seconds; only a failing test waits this long


@dataclass
class Shown:
    text: str = ""
    html: str = ""
    error: str = ""  # the traceback, without its colours
    figures: int = 0

    @property
    def head(self):
        return self.text.partition("\n")[0]


class Kernel:
    def __init__(self, client, folder):
        self.client, self.folder = client, folder

    def run(self, source, cell_id=None, deleted=()):
        content = {"code": textwrap.dedent(source), "silent": False, "stop_on_error": False}
        metadata = {"cellId": cell_id, "deletedCells": list(deleted)}
        request = self.client.session.msg("execute_request", content, metadata=metadata)
        self.client.shell_channel.send(request)
        shown = Shown()
        while True:
            reply = self.client.get_iopub_msg(timeout=PATIENCE)
            if reply["parent_header"].get("msg_id") != request["header"]["msg_id"]:
                continue
            content, forms = reply["content"], reply["content"].get("data", {})
            if content.get("execution_state") == "idle":
                return shown
            shown.text += content.get("text", "") + forms.get("text/plain", "")
            shown.html += forms.get("text/html", "")
            shown.error += re.sub(r"\x1b\[[\d;]*m", "", "\n".join(content.get("traceback", [])))
            shown.figures += "image/png" in forms

    def restart(self):
        """Forget every name, which is much quicker than a new process, and run the setup cell."""
        self.run("%reset -f")
        assert self.run(SETUP, "setup").error == ""

    def solve(self, *names):
        for name in names or LAB.functions:
            self.run(LAB.solution(name), name)

    def check(self, name):
        return self.run(f"check({name})", f"check_{name}")

    def given(self, grade_id):
        """Run a cell as it was released."""
        return self.run("".join(cell(blank(), grade_id)["source"]), grade_id)


def own_environment(**more):
    """In which only a folder's own copy of the package can be imported first."""
    dropped = ("PYTHONPATH", "MPLBACKEND")
    return {name: value for name, value in os.environ.items() if name not in dropped} | more


@contextmanager
def kernel_in(folder, python=sys.executable):
    class OnlyOurs(KernelSpecManager):
        def get_kernel_spec(self, kernel_name):
            command = [str(python), "-m", "ipykernel_launcher", "-f", "{connection_file}"]
            return KernelSpec(argv=command)

    manager = KernelManager(kernel_spec_manager=OnlyOurs())
    manager.start_kernel(cwd=folder, env=own_environment(IPYTHONDIR=f"{folder}-ipython"))
    client = manager.client()
    client.start_channels()
    try:
        client.wait_for_ready(PATIENCE)
        yield Kernel(client, folder)
    finally:
        client.stop_channels()
        manager.shutdown_kernel(now=True)


def unzipped(parent):
    return shutil.copytree(LAB.release, parent / "adaboost")
