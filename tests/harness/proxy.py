"""Stands between pinhole and a real API server, records the requests, and injects faults.

    with FaultProxy(cluster) as proxy, Pinhole(cluster, folder, api_url=proxy.url) as pinhole:
        with proxy.hold_watches("configmaps"):
            ...

A fault lasts for its `with` block. `match` is a regular expression, searched for in "METHOD /path?query".
The proxy has the API server's own certificate, and passes tokens on, but not client certificates.
"""

import contextlib
import http.client
import http.server
import json
import queue
import re
import select
import socket
import ssl
import threading
import time
from collections.abc import Iterator
from dataclasses import dataclass, field
from urllib.parse import unquote, urlsplit

from harness.cluster import ControlPlane
from harness.support import Json

Scope = contextlib.AbstractContextManager["Fault"]


@dataclass
class Request:
    method: str
    path: str
    body: bytes
    token: str = field(repr=False)
    time: float = field(default_factory=time.monotonic)
    status: int = 0

    @property
    def is_watch(self) -> bool:
        return "watch=true" in self.path

    def matches(self, match: str) -> bool:
        return bool(re.search(match, f"{self.method} {unquote(self.path)}"))


@dataclass(eq=False)
class Fault:
    kind: str
    match: str
    seconds: float = 0
    times: float = float("inf")
    hits: int = 0


def status_of(code: int, reason: str) -> Json:
    return {"kind": "Status", "apiVersion": "v1", "status": "Failure", "code": code, "message": reason}


class FaultProxy:
    def __init__(self, cluster: ControlPlane) -> None:
        self.cluster, self.ca = cluster, cluster.ca
        self.requests: list[Request] = []
        self.forgotten_before = 0.0
        self.closed = threading.Event()
        self._faults: list[Fault] = []
        self._lock = threading.Lock()

    def __enter__(self) -> "FaultProxy":
        self._server = _Server(self)
        self.url = f"https://127.0.0.1:{self._server.server_address[1]}"
        threading.Thread(target=self._server.serve_forever, args=(0.05,), daemon=True).start()
        return self

    def __exit__(self, *_: object) -> None:
        self.closed.set()
        self._server.shutdown()
        self._server.server_close()

    def seen(self, match: str, since: float = 0) -> list[Request]:
        """The requests that arrived after `since`, a time.monotonic()."""
        return [request for request in self.requests if request.time >= since and request.matches(match)]

    def stall(self, match: str = "") -> Scope:
        """Requests, replies and events stop, and connections stay open. What waited moves on afterwards."""
        return self._during(Fault("stall", match))

    def slow_down(self, seconds: float, match: str = "") -> Scope:
        """Requests wait that long before they go on."""
        return self._during(Fault("slow", match, seconds))

    def hold_watches(self, match: str = "") -> Scope:
        """Events, and the ends of watches, wait."""
        return self._during(Fault("hold", match))

    def delay_watches(self, seconds: float, match: str = "") -> Scope:
        return self._during(Fault("delay", match, seconds))

    def end_watches(self, match: str = "") -> Scope:
        """Watches end at once, cleanly and with no event, as on a server that is shutting down."""
        return self._during(Fault("end", match))

    def expire_watches(self, match: str = "", times: float = float("inf")) -> Scope:
        """Watches get an ERROR event with code 410."""
        return self._during(Fault("expire", match, times=times))

    def throttle(self, match: str = "", retry_after: int = 1, times: float = float("inf")) -> Scope:
        """Requests get a 429 with Retry-After, and do not reach the API server."""
        return self._during(Fault("throttle", match, retry_after, times))

    def lose_replies(self, match: str = "", times: float = float("inf")) -> Scope:
        """Requests are carried out, and then their connections close."""
        return self._during(Fault("lose", match, times=times))

    def forget_connections(self) -> None:
        """The connections that are open now never answer a new request, as behind a firewall that dropped them."""
        self.forgotten_before = time.monotonic()

    @contextlib.contextmanager
    def _during(self, fault: Fault) -> Iterator[Fault]:
        with self._lock:
            self._faults.append(fault)
        try:
            yield fault
        finally:
            with self._lock:
                self._faults.remove(fault)

    def hit(self, kind: str, request: Request) -> Fault | None:
        with self._lock:
            for fault in self._faults:
                if fault.kind == kind and fault.hits < fault.times and request.matches(fault.match):
                    fault.hits += 1
                    return fault
        return None

    def wait_out(self, request: Request, *kinds: str) -> None:
        while any(self.hit(kind, request) for kind in kinds) and not self.closed.wait(0.02):
            pass


class _Server(http.server.ThreadingHTTPServer):
    request_queue_size = 256

    def __init__(self, proxy: FaultProxy) -> None:
        super().__init__(("127.0.0.1", 0), _Relay)
        self.proxy = proxy
        self.upstream_tls = ssl.create_default_context(cafile=proxy.ca)
        self.tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        self.tls.load_cert_chain(proxy.cluster.folder / "server.crt", proxy.cluster.folder / "server.key")

    def finish_request(self, request: socket.socket | tuple[bytes, socket.socket], address: object) -> None:
        assert isinstance(request, socket.socket)
        broken = (OSError, http.client.HTTPException)
        with contextlib.suppress(*broken), self.tls.wrap_socket(request, server_side=True) as secured:
            _Relay(secured, address, self)


class _Relay(http.server.BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True
    server: _Server

    def handle(self) -> None:
        self.proxy, self.opened = self.server.proxy, time.monotonic()
        self.upstream = self.connect()
        try:
            super().handle()
        finally:
            self.upstream.close()

    def connect(self) -> http.client.HTTPSConnection:
        address = urlsplit(self.proxy.cluster.url).netloc
        return http.client.HTTPSConnection(address, context=self.server.upstream_tls, timeout=60)

    def log_message(self, *_: object) -> None:
        pass

    def relay(self) -> None:
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        if self.opened < self.proxy.forgotten_before:
            self.rfile.read()
            raise ConnectionAbortedError
        request = Request(self.command, self.path, body, self.headers.get("Authorization", "").removeprefix("Bearer "))
        self.proxy.requests.append(request)
        self.proxy.wait_out(request, "stall")
        if fault := self.proxy.hit("slow", request):
            time.sleep(fault.seconds)
        if fault := self.proxy.hit("throttle", request):
            refusal = json.dumps(status_of(429, "Too many requests, please try again later.")).encode()
            self.begin(request, 429, {"Retry-After": str(fault.seconds), "Content-Length": str(len(refusal))})
            self.wfile.write(refusal)
            return

        self.upstream.request(self.command, self.path, body or None, dict(self.headers))
        reply = self.upstream.getresponse()
        headers = {name: value for name, value in reply.getheaders() if name in ("Content-Type", "Retry-After")}
        if request.is_watch and reply.status == 200:
            self.begin(request, 200, {**headers, "Transfer-Encoding": "chunked"})
            self.stream(request, reply)
            self.wfile.write(b"0\r\n\r\n")
            return
        content = reply.read()
        if self.proxy.hit("lose", request):
            raise ConnectionAbortedError
        self.proxy.wait_out(request, "stall")
        self.begin(request, reply.status, {**headers, "Content-Length": str(len(content))})
        self.wfile.write(content)

    do_GET = do_POST = do_PUT = do_PATCH = do_DELETE = relay

    def begin(self, request: Request, status: int, headers: dict[str, str]) -> None:
        request.status = status
        self.send_response_only(status)
        for name, value in headers.items():
            self.send_header(name, value)
        self.end_headers()

    def stream(self, request: Request, reply: http.client.HTTPResponse) -> None:
        # Each event with its time of arrival; then b"" for a clean end, or None for a broken one.
        events: queue.Queue[tuple[float, bytes | None]] = queue.Queue()
        upstream, self.upstream = self.upstream, self.connect()
        link = upstream.sock
        link.settimeout(None)  # An idle watch may be silent for many minutes.

        def read() -> None:
            last, partial = None, b""
            with contextlib.closing(upstream), contextlib.suppress(OSError, http.client.HTTPException):
                while piece := reply.read1():
                    *lines, partial = (partial + piece).split(b"\n")
                    for line in lines:
                        events.put((time.monotonic(), line + b"\n"))
                last = b""
            events.put((time.monotonic(), last))

        threading.Thread(target=read, daemon=True).start()
        try:
            self.pass_on(request, events)
        finally:
            with contextlib.suppress(OSError):
                socket.socket.shutdown(link, socket.SHUT_RDWR)

    def pass_on(self, request: Request, events: queue.Queue[tuple[float, bytes | None]]) -> None:
        while not self.proxy.closed.is_set() and not self.proxy.hit("end", request):
            if self.proxy.hit("expire", request):
                gone = {"type": "ERROR", "object": status_of(410, "too old resource version")}
                return self.chunk(json.dumps(gone).encode() + b"\n")
            try:
                arrived, event = events.get(timeout=0.05)
            except queue.Empty:
                if self.client_has_left():
                    raise ConnectionAbortedError from None
                continue
            while (delay := self.proxy.hit("delay", request)) and time.monotonic() < arrived + delay.seconds:
                time.sleep(0.01)
            self.proxy.wait_out(request, "hold", "stall")
            if event is None:
                raise ConnectionAbortedError
            if not event or self.proxy.hit("end", request):
                return
            self.chunk(event)

    def client_has_left(self) -> bool:
        """A client sends nothing while it watches, so anything to read is its goodbye."""
        poll = select.poll()
        poll.register(self.connection, select.POLLIN)
        return bool(poll.poll(0))

    def chunk(self, data: bytes) -> None:
        self.wfile.write(b"%x\r\n%s\r\n" % (len(data), data))
