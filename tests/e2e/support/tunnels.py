"""More ways to the real API server: the proxies that a kubeconfig can name, and one that provokes HTTP/2's GOAWAY."""
import selectors
import socket
import socketserver
import ssl
import struct
import threading
from contextlib import suppress

from .proxy import Proxy

PREFACE_LENGTH, FRAME_HEADER_LENGTH = 24, 9
HEADERS_FRAME, END_HEADERS = 1, 4
GOAWAY = struct.pack("!3sBBIII", (8).to_bytes(3, "big"), 7, 0, 0, 0, 0)


def receive(connection, count):
    data = b""
    while len(data) < count:
        more = connection.recv(count - len(data))
        if not more:
            raise ConnectionResetError
        data += more
    return data


def receive_head(connection):
    head = b""
    while not head.endswith(b"\r\n\r\n"):
        head += receive(connection, 1)
    return head


def copy(source, sink):
    with suppress(OSError):
        while data := source.recv(1 << 16):
            sink.sendall(data)
        sink.shutdown(socket.SHUT_WR)


class Tunnel(Proxy):
    """An HTTP CONNECT and SOCKS5 proxy. Whatever host it is asked for, it notes it and leads to the cluster."""

    def __init__(self, cluster, kubeconfig):
        self.targets = []
        super().__init__(cluster, kubeconfig, None)

    def greet_socks(self, client):
        receive(client, receive(client, 1)[0])
        client.sendall(b"\5\0")
        assert receive(client, 4) == b"\5\1\0\3", "the proxy is to resolve the name"
        host = receive(client, receive(client, 1)[0]).decode()
        port = int.from_bytes(receive(client, 2), "big")
        client.sendall(b"\5\0\0\1" + bytes(6))
        return f"{host}:{port}"

    def greet_http(self, client):
        head = receive_head(client)
        client.sendall(b"HTTP/1.1 200 OK\r\n\r\n")
        return head.split()[1].decode()

    def finish_request(self, client, address):
        with suppress(OSError), socket.create_connection(("127.0.0.1", self.cluster.port)) as server:
            greet = self.greet_socks if receive(self.track(client), 1) == b"\5" else self.greet_http
            self.targets.append(greet(client))
            threading.Thread(target=copy, args=(client, self.track(server)), daemon=True).start()
            copy(server, client)


class WebProxy(socketserver.ThreadingTCPServer):
    """An HTTP CONNECT proxy that leads to `upstream`, a port on loopback, whatever host it is asked for. It notes the
    head of each request. With `tls` it is an https:// proxy."""
    daemon_threads = allow_reuse_address = True

    def __init__(self, upstream, tls=None, address=("127.0.0.1", 0)):
        super().__init__(address, None)
        self.upstream, self.tls, self.heads = upstream, tls, []
        self.host = "%s:%d" % self.server_address
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()

    def finish_request(self, request, address):
        with suppress(OSError), self.tls.wrap_socket(request, server_side=True) if self.tls else request as client, \
                socket.create_connection(("127.0.0.1", self.upstream)) as server:
            self.heads.append(receive_head(client).decode())
            client.sendall(b"HTTP/1.1 200 OK\r\n\r\n")
            # One thread does both directions, since a TLS socket is not for two. A read takes a whole record.
            with selectors.DefaultSelector() as selector:
                selector.register(client, selectors.EVENT_READ, server)
                selector.register(server, selectors.EVENT_READ, client)
                while data := (ready := selector.select()[0][0]).fileobj.recv(1 << 16):
                    ready.data.sendall(data)

    def close(self):
        self.shutdown()
        self.server_close()


class GoawayProxy(Proxy):
    """Passes HTTP/2 on as the admin, and says GOAWAY to the server after every `requests` requests on a connection.
    The server then winds the connection down with a GOAWAY of its own, and ignores the requests that cross it."""

    def __init__(self, cluster, kubeconfig, requests):
        self.requests = requests
        self.tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        self.tls.load_cert_chain(cluster.folder / "server.crt", cluster.folder / "server.key")
        self.upstream_tls = ssl.create_default_context(cafile=str(cluster.folder / "ca.crt"))
        self.upstream_tls.load_cert_chain(cluster.folder / "admin.crt", cluster.folder / "admin.key")
        for context in (self.tls, self.upstream_tls):
            context.set_alpn_protocols(["h2"])
        super().__init__(cluster, kubeconfig, None)

    def finish_request(self, request, address):
        with suppress(OSError), self.tls.wrap_socket(request, server_side=True) as client, \
                self.upstream_tls.wrap_socket(socket.create_connection(("127.0.0.1", self.cluster.port)),
                                              server_hostname="127.0.0.1") as server:
            self.track(server).sendall(receive(self.track(client), PREFACE_LENGTH))
            self.relay(client, server)

    def relay(self, client, server):
        """One thread does both directions, since a TLS socket is not for two."""
        requests = 0
        with selectors.DefaultSelector() as selector:
            for each in (client, server):
                selector.register(each, selectors.EVENT_READ)
            while True:
                waiting = [each for each in (client, server) if each.pending()]
                for source in waiting or [key.fileobj for key, _ in selector.select()]:
                    header = receive(source, FRAME_HEADER_LENGTH)
                    frame = header + receive(source, int.from_bytes(header[:3], "big"))
                    (server if source is client else client).sendall(frame)
                    if source is client and header[3] == HEADERS_FRAME and header[4] & END_HEADERS:
                        requests += 1
                        if requests == self.requests:
                            server.sendall(GOAWAY)
