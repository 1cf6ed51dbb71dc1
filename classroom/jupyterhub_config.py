"""JupyterHub for a class on one Linux machine. See docs/teaching.md."""

import sqlite3
from contextlib import closing
from pathlib import Path

from traitlets.config import Config

c: Config = get_config()  # noqa: F821 (JupyterHub provides it)


def read_roster(path: Path) -> set[str]:
    """The account names in a file that has one on each line, and comments after #."""
    if not path.is_file():
        raise SystemExit(f"There is no {path.resolve()}. List the students' accounts in it, one on each line.")
    lines = path.read_text(encoding="utf-8-sig").splitlines()
    return {name for line in lines if (name := line.partition("#")[0].strip())}


def known_to_the_hub(database: Path) -> set[str]:
    """The accounts that have been admitted at any time, and so may still hold a cookie or a token."""
    if not database.is_file():
        return set()
    with closing(sqlite3.connect(database)) as connection:
        return {name for (name,) in connection.execute("SELECT name FROM users")}


# Passwords must not cross a network in the clear: put an HTTPS proxy in front of this address.
c.JupyterHub.bind_url = "http://127.0.0.1:8000"

# Students log in with their accounts on this machine, and each one's server runs as that account.
c.JupyterHub.authenticator_class = "pam"
c.JupyterHub.spawner_class = "localprocess"
roster: set[str] = read_roster(Path("students.txt"))
c.Authenticator.allowed_users = roster
c.Authenticator.allow_existing_users = False
# Leaving a name out only stops new logins. Blocking it also revokes the old ones.
c.Authenticator.blocked_users = known_to_the_hub(Path("jupyterhub.sqlite")) - {name.lower() for name in roster}

# The student, and not the hub's root, writes the notebooks into the student's home.
c.Spawner.cmd = ["sh", "-c", 'adrepl notebooks --no-solutions "$HOME/course"; exec jupyterhub-singleuser "$@"', "sh"]
c.Spawner.default_url = "/lab/tree/course"
c.Spawner.disable_user_config = True  # servers share an origin, so a student must not alter theirs
c.Spawner.env_keep = ["PATH", "LANG", "LC_ALL"]
c.Spawner.environment = {"JUPYTER_PATH": str(Path(__file__).resolve().parent)}  # for kernels/adrepl
c.Spawner.http_timeout = 120  # a whole class logs in at once
c.Spawner.args = [
    "--KernelManager.transport=ipc",  # any account could listen to a kernel's output on a TCP port
    "--MappingKernelManager.default_kernel_name=adrepl",
    "--MappingKernelManager.cull_idle_timeout=7200",
    "--ServerApp.shutdown_no_activity_timeout=7200",
]
