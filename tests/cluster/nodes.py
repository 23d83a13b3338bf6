"""Real Scrapyd processes on loopback, each with a folder of its own."""

import base64
import json
import os
import signal
import socket
import subprocess
import sys
import time
from contextlib import contextmanager, suppress
from urllib.request import ProxyHandler, Request, build_opener

USER, PASSWORD = "crawler", "open/sesame#7"


def wait_for(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.05)
    return result


class Scrapyd:
    def __init__(self, folder):
        with socket.create_server(("127.0.0.1", 0)) as free:
            port = free.getsockname()[1]
        self.folder = folder
        self.url = f"http://127.0.0.1:{port}"
        self.url_with_password = f"http://{USER}:{PASSWORD}@127.0.0.1:{port}"
        settings = f"http_port = {port}\npoll_interval = 0.1\nusername = {USER}\npassword = {PASSWORD}\n"
        (folder / "scrapyd.conf").write_text(f"[scrapyd]\n{settings}")
        with (folder / "output.txt").open("w") as output:
            self.process = subprocess.Popen(
                [sys.executable, "-m", "scrapyd", "--pidfile="],
                cwd=folder,
                # Each job unpacks the code anew, so nothing would read its bytecode.
                env=os.environ | {"TMPDIR": str(folder), "PYTHONDONTWRITEBYTECODE": "1"},
                stdout=output,
                stderr=output,
                start_new_session=True,
            )

    def jobs(self):
        credentials = base64.b64encode(f"{USER}:{PASSWORD}".encode()).decode()
        request = Request(f"{self.url}/listjobs.json", headers={"Authorization": f"Basic {credentials}"})
        with suppress(OSError), build_opener(ProxyHandler({})).open(request, timeout=30) as answer:
            return json.load(answer)
        return None

    def eggs(self):
        return list(self.folder.glob("eggs/*/*.egg"))

    def answers(self):
        """How many messages its running jobs have written."""
        logs = [next(self.folder.glob(f"logs/*/*/{job['id']}.log"), None) for job in self.jobs()["running"]]
        return sum(log.read_bytes().count(b"\nshopbot ") for log in logs if log)

    def signal_job(self, number):
        (job,) = self.jobs()["running"]
        os.kill(job["pid"], number)

    def kill(self):
        """As a power cut would: Scrapyd and its jobs at once."""
        if self.process.poll() is None:
            os.killpg(self.process.pid, signal.SIGKILL)
            self.process.wait()


@contextmanager
def running(*folders):
    nodes = [Scrapyd(folder) for folder in folders]
    try:
        for node in nodes:
            wait_for(node.jobs)
        yield nodes
    finally:
        for node in nodes:
            node.kill()
