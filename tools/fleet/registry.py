"""The real `docker-registry`, on loopback and with a password."""

import json
import socket
import subprocess
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

USER = "fleet"
PASSWORD = "correct-horse-staple"
# From `htpasswd -nbB -C4`. The low cost keeps hundreds of logins quick.
HTPASSWD = "fleet:$2y$04$lIjja.bHu/BL96QaghckT.2GkTq8Cvgh0blTtyfO/Fo5F.70e/.Lu\n"
START_SECONDS = 20


@dataclass
class Registry:
    folder: Path
    host: str
    process: subprocess.Popen[bytes]

    @property
    def certificate(self) -> Path:
        return self.folder / "cert.pem"

    def stored_blob(self, sha256: str) -> Path:
        return self.folder / "storage/docker/registry/v2/blobs/sha256" / sha256[:2] / sha256 / "data"

    def stop(self) -> None:
        self.process.kill()
        self.process.wait()


@contextmanager
def running(folder: Path, *, tls: bool) -> Iterator[Registry]:
    folder.mkdir()
    (folder / "htpasswd").write_text(HTPASSWD)
    port = free_port()
    host = f"127.0.0.1:{port}"
    http: dict[str, object] = {"addr": host}
    if tls:
        make_certificate(folder)
        http["tls"] = {"certificate": "cert.pem", "key": "key.pem"}
    config = {
        "version": "0.1",
        "log": {"level": "error", "accesslog": {"disabled": True}},
        "storage": {"filesystem": {"rootdirectory": str(folder / "storage")}},
        "auth": {"htpasswd": {"realm": "fleet", "path": "htpasswd"}},
        "http": http,
    }
    # JSON is YAML too.
    (folder / "config.yml").write_text(json.dumps(config))

    with (folder / "log").open("wb") as log:
        process = subprocess.Popen(["docker-registry", "serve", "config.yml"], cwd=folder, stdout=log, stderr=log)
    registry = Registry(folder, host, process)
    try:
        wait_until_listening(registry, port)
        yield registry
    finally:
        registry.stop()


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as server:
        return int(server.getsockname()[1])


def make_certificate(folder: Path) -> None:
    request = (
        "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -keyout key.pem -out cert.pem "
        "-subj /CN=registry -addext subjectAltName=IP:127.0.0.1 -addext basicConstraints=CA:FALSE"
    )
    subprocess.run(request.split(), cwd=folder, check=True, capture_output=True)


def wait_until_listening(registry: Registry, port: int) -> None:
    deadline = time.monotonic() + START_SECONDS
    while registry.process.poll() is None and time.monotonic() < deadline:
        try:
            socket.create_connection(("127.0.0.1", port)).close()
            return
        except ConnectionRefusedError:
            time.sleep(0.05)
    raise RuntimeError(f"docker-registry did not start:\n{(registry.folder / 'log').read_text()}")
