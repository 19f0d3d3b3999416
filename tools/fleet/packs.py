"""A pack's round trip: guard pushes it, oras reads and copies it, and guard installs the copy."""

import hashlib
import json

from home import PACK, PACK_DENIES, PACK_KEY, PACK_RULE, Home, expect
from registry import PASSWORD, USER, Registry


def round_trip(author: Home, user: Home, registry: Registry, mirror: Registry) -> None:
    """The registry speaks plain HTTP, and the mirror TLS."""
    name = f"{registry.host}/packs/frozen"
    push = ("pack", "push", str(PACK), f"oci://{name}:1.0.0")
    author.refuses(*push, cause="has no login")
    author.log_in(registry, password=f"not-{PASSWORD}")
    author.refuses(*push, cause="login is wrong")
    author.run("oras", "login", "--plain-http", "-u", USER, "--password-stdin", registry.host, stdin=PASSWORD)
    pinned = author.guard(*push).split()[-1]
    expect(author.guard(*push).split()[-1] == pinned, "a second push changed the digest")
    # This name leads to the same registry, though guard does not count it as loopback.
    author.refuses("pack", "push", PACK, f"oci://{name.replace('127.0.0.1', '0.0.0.0')}", cause="does not speak HTTPS")
    digest = pinned.partition("@")[2]
    check_layout(author, name, digest)

    author.log_in(registry, mirror)
    copy = f"{mirror.host}/mirrored/frozen"
    author.run(
        "oras",
        "copy",
        "--from-plain-http",
        "--to-plain-http=false",
        "--to-ca-file",
        mirror.certificate,
        f"{name}:1.0.0",
        f"{copy}:1",
    )

    user.log_in(registry, mirror)
    install = ("pack", "install", f"oci://{copy}@{digest}")
    user.refuses(*install, cause="certificate")
    user.env["SSL_CERT_FILE"] = str(mirror.certificate)
    user.refuses(*install, cause="unknown key")
    user.guard("key", "add", "frozen", PACK_KEY)
    user.refuses("pack", "install", f"oci://{copy}:2", cause="no such name, tag or digest")
    expect(user.hook(PACK_DENIES) == "", "a pack that was refused is in force")
    user.guard(*install)
    expect(PACK_RULE in user.hook(PACK_DENIES), "the installed pack is not in force")
    user.guard("pack", "install", f"oci://{name}:1.0.0")
    user.guard("pack", "push", PACK, f"oci://{mirror.host}/over-tls:1")


def check_layout(home: Home, name: str, digest: str) -> None:
    """Holds the artifact to the CNCF's Wasm layout, as a client that knows nothing of guard sees it."""
    manifest = json.loads(home.run("oras", "manifest", "fetch", "--plain-http", f"{name}@{digest}"))
    types = [manifest["config"]["mediaType"], *(layer["mediaType"] for layer in manifest["layers"])]
    expect(types == ["application/vnd.wasm.config.v0+json", "application/wasm"], f"wrong media types: {manifest}")

    config = json.loads(home.run("oras", "manifest", "fetch-config", "--plain-http", f"{name}@{digest}"))
    expected = {
        "created": "1970-01-01T00:00:00Z",
        "architecture": "wasm",
        "os": "wasip2",
        "layerDigests": [f"sha256:{hashlib.sha256(PACK.read_bytes()).hexdigest()}"],
        "component": {"imports": ["guard:rules/host@1.0.0"], "exports": ["guard:rules/rules@1.0.0"]},
    }
    expect(config == expected, f"wrong config: {config}")

    home.run("oras", "pull", "--plain-http", f"{name}:1.0.0")
    expect((home.project / PACK.name).read_bytes() == PACK.read_bytes(), "oras pulled other bytes")
