"""Each student's memory on the hub of docs/classroom.md, with all of them working at once.

As root on the hub's machine, with test accounts that share the password in HUB_PASSWORD:

    python -m benchmarks.hub ann=01_speech_as_numbers bo=13_your_own_voice
"""

import json
import os
import ssl
import sys
import time
import uuid
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from typing import Any

import psutil
import requests
import urllib3
import websocket

HUB = "127.0.0.1:8000"  # no certificate is made out to this address, so none is checked


def gigabytes_in_use() -> Counter[str]:
    """For each account, by proportional set size: a library that three use counts a third."""
    used: Counter[str] = Counter()
    for process in psutil.process_iter():
        with suppress(psutil.Error):
            if process.uids().real:
                used[process.username()] += process.memory_full_info().pss / 1e9
    return used


def run_lesson(student: str, lesson: str) -> None:
    """Log in, start the student's server, and run every cell in a new kernel."""
    session = requests.Session()
    session.trust_env, session.verify = False, False

    def call(method: str, path: str, body: Any = None) -> Any:
        (reply := session.request(method, f"https://{HUB}/{path}", json=body)).raise_for_status()
        return reply.json() if reply.content else None

    login = {"auth": {"username": student, "password": os.environ["HUB_PASSWORD"]}}
    token = call("POST", f"hub/api/users/{student}/tokens", login)["token"]
    session.headers["Authorization"] = f"token {token}"
    call("POST", f"hub/api/users/{student}/server")
    while not (user := call("GET", f"hub/api/users/{student}"))["server"] or user["pending"]:
        if not user["pending"]:
            raise RuntimeError(f"{student}'s server did not start.")
        time.sleep(1)
    api = f"user/{student}/api"
    cells = call("GET", f"{api}/contents/vclab-course/{lesson}.ipynb")["content"]["cells"]
    kernel = call("POST", f"{api}/kernels", {"path": "vclab-course"})["id"]
    channel = websocket.create_connection(
        f"wss://{HUB}/{api}/kernels/{kernel}/channels",
        header=[f"Authorization: token {token}"],
        sslopt={"cert_reqs": ssl.CERT_NONE},
        http_no_proxy=["127.0.0.1"],
        skip_utf8_validation=True,
    )
    print(f"{lesson}: {gigabytes_in_use()[student]:.2f} GB before it runs", flush=True)
    for cell in cells:
        if cell["cell_type"] == "code":
            execute(channel, cell["source"])


def execute(channel: websocket.WebSocket, code: str) -> None:
    header = {"msg_id": uuid.uuid4().hex, "msg_type": "execute_request", "version": "5.3"}
    request = {"header": header, "content": {"code": code, "silent": False}, "channel": "shell"}
    channel.send(json.dumps(request | {"parent_header": {}, "metadata": {}}))
    while True:
        message = json.loads(channel.recv())
        content, kind = message["content"], message["header"]["msg_type"]
        if kind == "stream" and content["text"].startswith("Data:"):
            print(content["text"], end="", flush=True)
        if kind == "error":
            raise RuntimeError(content["evalue"])
        if kind == "execute_reply":
            return


def main(lessons: dict[str, str]) -> None:
    urllib3.disable_warnings(urllib3.exceptions.InsecureRequestWarning)
    peak: Counter[str] = Counter()
    with ThreadPoolExecutor(len(lessons)) as pool:
        runs = {name: pool.submit(run_lesson, name, lesson) for name, lesson in lessons.items()}
        while runs:
            time.sleep(0.5)
            peak |= (now := gigabytes_in_use())
            for name in [one for one in runs if runs[one].done()]:
                figures = f"{peak[name]:.2f} GB at the peak, {now[name]:.2f} GB at the end"
                print(f"{lessons[name]}:", runs.pop(name).exception() or figures, flush=True)


if __name__ == "__main__":
    main(dict(argument.split("=") for argument in sys.argv[1:]))
