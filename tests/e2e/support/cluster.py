"""A control plane of tests/cluster, known by its folder."""
import fcntl
import re
import ssl
import subprocess
from functools import cached_property
from http.client import HTTPSConnection
from pathlib import Path

import yaml

from . import ROOT

SCRIPTS = ROOT / "tests" / "cluster"


class Cluster:
    def __init__(self, folder):
        self.folder = Path(folder)
        self.kubeconfig = self.folder / "kubeconfig"
        self.kinds = {}  # what Api has discovered

    def control(self, verb):
        """Runs `control-plane VERB`: up, stop-api, start-api or down."""
        subprocess.run([SCRIPTS / "control-plane", verb, self.folder], check=True)

    def start_once(self):
        """Parallel workers all call this, and the first one starts the cluster."""
        self.folder.mkdir(parents=True, exist_ok=True)
        with open(self.folder / "lock", "w") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            if not self.kubeconfig.exists():
                self.control("up")

    @cached_property
    def port(self):
        return int(re.search(r"127\.0\.0\.1:(\d+)", self.kubeconfig.read_text())[1])

    @cached_property
    def anonymous_tls(self):
        return ssl.create_default_context(cafile=str(self.folder / "ca.crt"))

    @cached_property
    def admin_tls(self):
        context = ssl.create_default_context(cafile=str(self.folder / "ca.crt"))
        context.load_cert_chain(self.folder / "admin.crt", self.folder / "admin.key")
        return context

    def connect(self, admin=True):
        return HTTPSConnection("127.0.0.1", self.port, context=self.admin_tls if admin else self.anonymous_tls)

    def write_kubeconfig(self, path, port=None, user=None):
        """Writes the admin's kubeconfig with another port or `user` entry, and returns its path."""
        config = yaml.safe_load(self.kubeconfig.read_text())
        config["clusters"][0]["cluster"]["server"] = f"https://127.0.0.1:{port or self.port}"
        if user is not None:
            config["users"][0]["user"] = user
        path.write_text(yaml.safe_dump(config))
        path.chmod(0o600)
        return path
