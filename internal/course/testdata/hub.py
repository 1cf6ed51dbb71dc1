"""Starts JupyterHub on loopback with the classroom's configuration, logs a student in, and runs a cell.

A test cannot make accounts, so a shared password stands in for PAM, and the server runs as the tester.
"""

import asyncio
import json
import os
import secrets
import socket
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import psutil
import requests
from tornado.httpclient import HTTPRequest
from tornado.websocket import websocket_connect


def free_urls(count):
    sockets = [socket.create_server(("127.0.0.1", 0)) for _ in range(count)]
    urls = [f"http://127.0.0.1:{s.getsockname()[1]}" for s in sockets]
    for s in sockets:
        s.close()
    return urls


def wait_for(session, address):
    while True:
        assert hub.poll() is None, "the hub has ended"
        assert time.monotonic() < deadline, f"no answer from {address}"
        try:
            reply = session.get(address)
            if reply.ok and reply.headers["Content-Type"].startswith("application/json"):
                return
        except requests.ConnectionError:
            pass
        time.sleep(0.3)


def log_in(name):
    session = requests.Session()
    session.trust_env = False
    wait_for(session, f"{url}/hub/api")
    session.get(f"{url}/hub/login")
    form = {"username": name, "password": password, "_xsrf": session.cookies["_xsrf"]}
    return session, session.post(f"{url}/hub/login", data=form)


async def evaluate(address, headers, code):
    connection = await websocket_connect(HTTPRequest(address.replace("http", "ws", 1), headers=headers))
    header = {"msg_id": "1", "msg_type": "execute_request", "session": "test", "username": "ada", "version": "5.3"}
    request = {"channel": "shell", "header": header, "parent_header": {}, "metadata": {}, "content": {"code": code}}
    await connection.write_message(json.dumps(request))
    while True:
        message = json.loads(await connection.read_message())
        if message["msg_type"] in ("execute_result", "error"):
            connection.close()
            return json.dumps(message["content"])


url, hub_url, proxy_url = free_urls(3)
password, deadline = secrets.token_hex(), time.monotonic() + 240
with tempfile.TemporaryDirectory(dir="/tmp") as folder:  # a short path, for the kernel's sockets
    Path(folder, "students.txt").write_text("# the class\nada\n")
    Path(folder, "trial.py").write_text(f"""
load_subconfig({sys.argv[1]!r})
c.JupyterHub.bind_url, c.JupyterHub.hub_bind_url, c.ConfigurableHTTPProxy.api_url = {url!r}, {hub_url!r}, {proxy_url!r}
c.JupyterHub.authenticator_class, c.DummyAuthenticator.password, c.Authenticator.allow_all = "dummy", {password!r}, False
c.JupyterHub.spawner_class, c.SimpleLocalProcessSpawner.home_dir_template = "simple", {folder + "/{username}"!r}
c.Spawner.args = c.Spawner.args + {["--allow-root"] * (os.geteuid() == 0)}
""")
    hub = subprocess.Popen(["jupyterhub", "-f", "trial.py"], cwd=folder)
    try:
        assert log_in("stranger")[1].status_code == 403
        ada, _ = log_in("ada")
        while "/user/ada/lab" not in ada.get(f"{url}/hub/spawn").url:
            assert time.monotonic() < deadline, "the student's server did not start"
            time.sleep(0.5)
        api = f"{url}/user/ada/api"
        headers = {"X-XSRFToken": ada.cookies.get("_xsrf", path="/user/ada/")}
        names = [entry["name"] for entry in ada.get(f"{api}/contents/course", headers=headers).json()["content"]]
        assert "01-finite-differences.ipynb" in names and "solutions" not in names, names

        kernel = ada.post(f"{api}/kernels", json={}, headers=headers).json()
        headers["Cookie"] = ada.prepare_request(requests.Request("GET", api)).headers["Cookie"]
        for code, want in ("grad(|x| x * x)(3.0)", "6.0"), ("sum(rand(1, 50_000_000))", "256 MiB"):
            answer = asyncio.run(asyncio.wait_for(evaluate(f"{api}/kernels/{kernel['id']}/channels", headers, code), 120))
            assert want in answer, answer
        connection_file = next(Path(folder).rglob(f"kernel-{kernel['id']}.json"))
        assert json.loads(connection_file.read_text())["transport"] == "ipc"
        server = next(p for p in psutil.Process(hub.pid).children() if "singleuser" in " ".join(p.cmdline()))
        print(f"a student's Jupyter server has {server.memory_full_info().uss / 2**20:.0f} MiB of its own")

        # Taken off the roster, she is shut out though she still has her cookie, and can be let in again.
        for roster, admitted in ("bob\n", False), ("ada\n", True):
            hub.terminate()
            hub.wait()
            Path(folder, "students.txt").write_text(roster)
            hub = subprocess.Popen(["jupyterhub", "-f", "trial.py"], cwd=folder)
            wait_for(ada, f"{url}/hub/api")
            status = ada.get(f"{url}/hub/spawn", allow_redirects=False).status_code
            assert (status == 302) == admitted, (roster, status)
    finally:
        hub.terminate()
        hub.wait()
