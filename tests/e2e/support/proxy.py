"""Proxies that put faults between a client and the real API server.

FaultProxy speaks HTTP/1.1 and asks its `rule` about each request. A rule returns None to pass the request on, or one
of the actions below. Rules run one at a time, so they may count; actions run side by side.

    proxy.rule = first(2, lambda request: request.is_write, answer(429, {"Retry-After": "1"}))

TcpProxy leaves TLS and HTTP/2 alone, and only cuts or delays connections.
"""
import json
import queue
import socket
import socketserver
import ssl
import threading
import time
from contextlib import closing, suppress
from dataclasses import dataclass, field
from http import HTTPStatus
from http.client import HTTPException, HTTPMessage
from http.server import BaseHTTPRequestHandler
from itertools import islice
from urllib.parse import parse_qsl, urlsplit

HOP_HEADERS = {"connection", "content-length", "expect", "host", "transfer-encoding"}


@dataclass
class Request:
    method: str
    target: str  # a rule may change it, the headers and the body
    headers: HTTPMessage = field(repr=False)
    body: bytes = field(repr=False)
    time: float = field(default_factory=time.monotonic, repr=False)
    status: int = None  # the API server's, if the request reached it

    @property
    def path(self):
        return urlsplit(self.target).path

    @property
    def query(self):
        return dict(parse_qsl(urlsplit(self.target).query))

    @property
    def is_watch(self):
        return self.query.get("watch") in ("1", "true")

    @property
    def is_write(self):
        """Dry runs and access reviews store nothing, and do not count."""
        is_dry_run = "dryRun" in self.query or (self.method == "DELETE" and b'"dryRun"' in self.body)
        return self.method != "GET" and not is_dry_run and not self.path.endswith("reviews")

    def json(self):
        return json.loads(self.body)


def first(count, matches, action):
    """A rule that acts on the first `count` requests that match."""
    actions = iter([action] * count)
    return lambda request: next(actions, None) if matches(request) else None


def status_object(code):
    phrase = HTTPStatus(code).phrase
    reason = {410: "Expired", 500: "InternalError"}.get(code, phrase.replace(" ", ""))
    return {"apiVersion": "v1", "kind": "Status", "status": "Failure", "code": code, "reason": reason,
            "message": f"injected: {phrase}"}


def forward(then=lambda: None):
    """Passes the request on, and calls `then` once it has taken effect but before the client hears of it."""
    def action(exchange):
        response = exchange.ask_server()
        then()
        exchange.relay(response)
    return action


def answer(status, headers=None, body=None, after_forwarding=False):
    """Answers in the server's place, by default with a Status object."""
    def action(exchange):
        if after_forwarding:
            exchange.ask_server().read()
        content = body if isinstance(body, bytes) else json.dumps(body or status_object(status)).encode()
        exchange.send_head(status, {"Content-Type": "application/json", **(headers or {})}.items())
        exchange.send_chunk(content, last=True)
    return action


def cut_before(then=lambda: None):
    """Calls `then` and drops the connection. The server never sees the request."""
    def action(exchange):
        then()
        exchange.close_connection = True
    return action


def cut_after(then=lambda: None):
    """Lets the request take effect, calls `then`, and drops the connection without a reply."""
    def action(exchange):
        exchange.ask_server()
        cut_before(then)(exchange)
    return action


def hold(until):
    """Passes the request on after `until` seconds, or when that threading.Event is set."""
    def action(exchange):
        if isinstance(until, threading.Event):
            until.wait(300)
        else:
            time.sleep(until)
        exchange.relay(exchange.ask_server())
    return action


def stall(after_lines=0):
    """Passes on the start of a watch or a log, then nothing more, until the client gives up."""
    def action(exchange):
        exchange.relay_lines(after_lines)
        exchange.rfile.read(1)
    return action


def end_watch(after_lines=0, status=None):
    """Ends a watch or a log early: cleanly, or with an ERROR event of this status, such as 410."""
    def action(exchange):
        exchange.relay_lines(after_lines)
        event = json.dumps({"type": "ERROR", "object": status_object(status)}) + "\n" if status else ""
        exchange.send_chunk(event.encode(), last=True)
    return action


def hang_up(*sockets):
    for each in sockets:
        with suppress(OSError):
            socket.socket.shutdown(each, socket.SHUT_RDWR)  # beneath TLS, which another thread may be inside


class Proxy(socketserver.ThreadingTCPServer):
    daemon_threads = True
    request_queue_size = 1024

    def __init__(self, cluster, kubeconfig, handler):
        super().__init__(("127.0.0.1", 0), handler)
        self.cluster, self.port = cluster, self.server_address[1]
        self.kubeconfig = cluster.write_kubeconfig(kubeconfig, self.port)
        self.sockets, self.connections = [], 0
        threading.Thread(target=self.serve_forever, args=(0.05,), daemon=True).start()

    def track(self, connection):
        connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self.sockets.append(connection)
        return connection

    def get_request(self):
        self.connections += 1
        return super().get_request()

    def cut_all(self):
        """Drops every connection that is open now."""
        hang_up(*self.sockets)

    def close(self):
        self.shutdown()
        self.cut_all()
        self.server_close()


class FaultProxy(Proxy):
    """A request with an Authorization header goes on as that user; any other as the admin."""

    def __init__(self, cluster, kubeconfig):
        self.rule, self.requests = lambda request: None, []
        self.lock, self.errors = threading.Lock(), []
        self.tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        self.tls.load_cert_chain(cluster.folder / "server.crt", cluster.folder / "server.key")
        super().__init__(cluster, kubeconfig, Exchange)

    def finish_request(self, request, address):
        try:
            with self.tls.wrap_socket(request, server_side=True) as connection:
                Exchange(self.track(connection), address, self)
        except (OSError, HTTPException):
            pass  # either side may leave at any time
        except Exception as error:
            self.errors.append(error)

    def decide(self, request):
        with self.lock:
            self.requests.append(request)
            return self.rule(request) or forward()

    def close(self):
        super().close()
        if self.errors:
            raise self.errors[0]


class Exchange(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"

    def setup(self):
        super().setup()
        self.upstreams = {admin: self.server.cluster.connect(admin) for admin in (False, True)}

    def finish(self):
        for upstream in self.upstreams.values():
            upstream.close()
        super().finish()

    def serve(self):
        length = int(self.headers.get("Content-Length", 0))
        self.asked = Request(self.command, self.path, self.headers, self.rfile.read(length))
        if len(self.asked.body) == length:
            self.server.decide(self.asked)(self)

    do_GET = do_POST = do_PUT = do_PATCH = do_DELETE = serve

    def ask_server(self):
        request = self.asked
        upstream = self.upstreams["Authorization" not in request.headers]
        if not upstream.sock:
            upstream.connect()
            self.server.track(upstream.sock)
        headers = {name: value for name, value in request.headers.items() if name.lower() not in HOP_HEADERS}
        upstream.request(request.method, request.target, request.body or None, headers)
        response = upstream.getresponse()
        request.status = response.status
        return response

    def send_head(self, status, headers):
        self.send_response_only(status)
        for name, value in headers:
            if name.lower() not in HOP_HEADERS:
                self.send_header(name, value)
        self.send_header("Transfer-Encoding", "chunked")
        self.end_headers()

    def send_chunk(self, data, last=False):
        self.wfile.write((b"%x\r\n%s\r\n" % (len(data), data) if data else b"") + (b"0\r\n\r\n" if last else b""))

    def relay(self, response):
        with closing(response):
            self.send_head(response.status, response.getheaders())
            while data := response.read1():
                self.send_chunk(data)
            self.send_chunk(b"", last=True)

    def relay_lines(self, count):
        """Leaves the reply unfinished, so the connection serves no more requests."""
        del self.asked.headers["Accept-Encoding"]
        response = self.ask_server()
        self.close_connection = True
        self.send_head(response.status, response.getheaders())
        for line in islice(response, count):
            self.send_chunk(line)

    def log_message(self, *arguments):
        pass


class TcpProxy(Proxy):
    """Cuts each connection `cut_after` seconds into its life, and delays bytes by `delay` seconds each way."""

    def __init__(self, cluster, kubeconfig):
        self.cut_after, self.delay, self.silenced = None, 0, []
        super().__init__(cluster, kubeconfig, None)

    def silence_all(self):
        """The connections that are open now stay so, and carry nothing more."""
        self.silenced = list(self.sockets)

    def finish_request(self, client, address):
        with suppress(OSError), socket.create_connection(("127.0.0.1", self.cluster.port)) as server:
            ended = threading.Event()
            for source, sink in ((self.track(client), self.track(server)), (server, client)):
                on_the_way = queue.SimpleQueue()
                threading.Thread(target=self.receive, args=(source, on_the_way), daemon=True).start()
                threading.Thread(target=self.deliver, args=(on_the_way, sink, ended), daemon=True).start()
            ended.wait(self.cut_after)
            hang_up(client, server)

    def receive(self, source, on_the_way):
        with suppress(OSError):
            while data := source.recv(1 << 16):
                if source not in self.silenced:
                    on_the_way.put((time.monotonic() + self.delay, data))
        on_the_way.put(None)

    def deliver(self, on_the_way, sink, ended):
        with suppress(OSError):
            for due, data in iter(on_the_way.get, None):
                time.sleep(max(0, due - time.monotonic()))
                sink.sendall(data)
        ended.set()
