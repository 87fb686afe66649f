"""Places to get charts from, all on loopback: a static web server, and Debian's docker-registry."""
import base64
import http.client
import os
import re
import ssl
import subprocess
import threading
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import unquote, urlsplit

import yaml

from . import eventually

USER, PASSWORD = "ci", "s3cret:pw"
PASSWORD_BCRYPT = "$2a$04$fZdbMbHpcsQxsn7B5mKUZu9xFTSoDTCxf8.16.3m2.am/sC.i5t7O"
BASIC = "Basic " + base64.b64encode(f"{USER}:{PASSWORD}".encode()).decode()
LOGIN = ("--username", USER, "--password", PASSWORD)
# A loopback address of this process's own, for servers that need a well-known port.
OWN_ADDRESS = "127." + ".".join(map(str, (os.getpid() + 0x10000).to_bytes(3, "big")))


@dataclass
class Request:
    target: str
    headers: http.client.HTTPMessage
    body: bytes
    method: str

    @property
    def path(self):
        return unquote(urlsplit(self.target).path)

    @property
    def authorization(self):
        return self.headers["Authorization"]


def needs_login(request):
    return None if request.authorization == BASIC else (401, {"WWW-Authenticate": 'Basic realm="charts"'}, b"")


class WebServer:
    """Serves a folder. `rule(request)` may answer instead, with (status, headers, body); a body that is not bytes is
    sent piece by piece. With `certificates` it speaks TLS, and if `mutual` demands a client certificate."""

    def __init__(self, folder, certificates=None, mutual=True):
        self.folder, self.requests, self.rule = folder, [], lambda request: None
        owner = self

        class Handler(BaseHTTPRequestHandler):
            def do_GET(self):
                sent = self.rfile.read(int(self.headers["Content-Length"] or 0))
                request = Request(self.path, self.headers, sent, self.command)
                owner.requests.append(request)
                status, headers, body = owner.rule(request) or owner.serve(request)
                if isinstance(body, bytes):
                    headers, body = {"Content-Length": len(body), **headers}, [body]
                self.send_response(status)
                for name, value in headers.items():
                    self.send_header(name, value)
                self.end_headers()
                self.wfile.writelines(body)

            do_HEAD = do_POST = do_PUT = do_GET

            def log_message(self, *arguments):
                pass

        self.server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        if certificates:
            context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH, cafile=certificates / "cert.pem")
            context.load_cert_chain(certificates / "cert.pem", certificates / "key.pem")
            context.verify_mode = ssl.CERT_REQUIRED if mutual else ssl.CERT_NONE
            self.server.socket = context.wrap_socket(self.server.socket, server_side=True)
        self.host = f"127.0.0.1:{self.server.server_port}"
        self.url = f"{'https' if certificates else 'http'}://{self.host}"
        threading.Thread(target=self.server.serve_forever, args=(0.02,), daemon=True).start()

    def serve(self, request):
        path = self.folder / request.path.lstrip("/")
        return (200, {}, path.read_bytes()) if path.is_file() else (404, {}, b"")

    def edit_index(self, **fields):
        """Sets these fields in every entry."""
        index = yaml.safe_load((self.folder / "index.yaml").read_text())
        for versions in index["entries"].values():
            for entry in versions:
                entry.update(fields)
        (self.folder / "index.yaml").write_text(yaml.safe_dump(index))

    def close(self):
        self.server.shutdown()
        self.server.server_close()


class Registry:
    """It wants USER and PASSWORD, by basic authentication and without TLS."""

    def __init__(self, folder):
        (folder / "htpasswd").write_text(f"{USER}:{PASSWORD_BCRYPT}\n")
        (folder / "config.yml").write_text(yaml.safe_dump({
            "version": 0.1, "http": {"addr": "127.0.0.1:0"},
            "storage": {"filesystem": {"rootdirectory": str(folder)}},
            "auth": {"htpasswd": {"realm": "charts", "path": str(folder / "htpasswd")}}}))
        with open(folder / "log", "w") as log:
            self.process = subprocess.Popen(["docker-registry", "serve", folder / "config.yml"], stdout=log, stderr=log,
                                            env={"PATH": os.environ["PATH"], "OTEL_TRACES_EXPORTER": "none"})
        self.host = eventually(lambda: re.search(r"listening on ([\d.:]+)", (folder / "log").read_text()))[1]
        self.url = f"oci://{self.host}/charts"

    def relay(self, request):
        """For the rule of a WebServer that stands in front of it. Logs in by itself."""
        connection = http.client.HTTPConnection(self.host)
        passed = {name: value for name, value in request.headers.items() if name in ("Accept", "Content-Type", "Host")}
        connection.request(request.method, request.target, request.body, {"Authorization": BASIC, **passed})
        response = connection.getresponse()
        headers = {name: value for name, value in response.getheaders()
                   if name.startswith(("Docker", "Content-Type", "Location"))}
        body = response.read()
        connection.close()
        return response.status, headers, body

    def close(self):
        self.process.kill()
        self.process.wait()
