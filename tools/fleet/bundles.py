"""A fleet follows one tag through a new version, a new key, bad bundles and an outage."""

import hashlib
import json
import shutil
from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path

from home import PACK, PACK_DENIES, PACK_RULE, Home, expect
from registry import Registry

# So many homes stand for all when a bundle is refused, and have their hook called without pause through every sync.
FEW = 3

BUNDLE = """\
name = "acme"
version = {version}
packs = ["frozen.wasm"]

[[keys]]
file = "{next_key}.pub"
"""
CONFIG = """\
[[rule]]
id = "version-{version}"
program = "frozen-tool"
message = "Leave releases to the release team."
"""


class Publisher:
    def __init__(self, home: Home, registry: Registry) -> None:
        self.home = home
        self.address = f"oci://{registry.host}/policy:stable"
        home.log_in(registry)
        shutil.copy(PACK, home.project)
        for key in ("old", "new"):
            home.guard("pack", "keygen", key)

    def publish(self, version: int, *, key: str, next_key: str) -> Path:
        folder = self.home.project
        (folder / "bundle.toml").write_text(BUNDLE.format(version=version, next_key=next_key))
        (folder / "config.toml").write_text(CONFIG.format(version=version))
        bundle = folder / f"{version}.bundle"
        self.home.guard("bundle", "build", "--key", key, "--out", bundle)
        self.home.guard("bundle", "push", bundle, self.address)
        return bundle


def roll_out(admin: Home, homes: list[Home], registry: Registry) -> Iterator[str]:
    """Names each stage once it has passed."""
    publisher = Publisher(admin, registry)
    for home in homes:
        home.log_in(registry)
    few = homes[:FEW]

    publisher.publish(1, key="old", next_key="old")
    sync_all(homes, None, 1, publisher.address, "--key", str(admin.project / "old.pub"))
    yield f"{len(homes)} homes join"

    publisher.publish(2, key="old", next_key="new")
    sync_all(homes, 1, 2)
    yield "a new version names the next key"

    publisher.publish(3, key="new", next_key="new")
    sync_all(homes, 2, 3)
    yield "the next key signs"

    publisher.publish(4, key="old", next_key="old")
    sync_all(few, 3, 3, refusal="unknown key")
    yield "the retired key is refused"

    publisher.publish(2, key="new", next_key="new")
    sync_all(few, 3, 3, refusal="older")
    yield "an older version is refused"

    fifth = publisher.publish(5, key="new", next_key="new")
    admin.run("oras", "pull", "--plain-http", "--output", "pulled", publisher.address.removeprefix("oci://"))
    [pulled] = (admin.project / "pulled").iterdir()
    expect(pulled.read_bytes() == fifth.read_bytes(), "oras pulled other bytes")
    blob = registry.stored_blob(hashlib.sha256(fifth.read_bytes()).hexdigest())
    blob.write_bytes(blob.read_bytes()[::-1])
    sync_all(few, 3, 3, refusal="altered")
    yield "a damaged download is refused"

    registry.stop()
    sync_all(homes, 3, 3, refusal="cannot reach the registry")
    for home in few:
        [bundle] = json.loads(home.guard("status", "--json"))["bundles"]
        expect(bundle["version"] == 3 and bundle["failure"] is not None, f"{home.name}: status says {bundle}")
    yield "the registry stops"


def sync_all(homes: list[Home], old: int | None, new: int, *args: str, refusal: str = "") -> None:
    """Syncs all homes at once, and calls each one's hook during its sync and after it."""

    def sync(home: Home) -> None:
        if refusal:
            home.refuses("sync", *args, cause=refusal)
        else:
            home.guard("sync", *args)
        check_hook(home, {new})

    def watch(home: Home, syncing: Future[None], versions: set[int]) -> None:
        check_hook(home, versions)
        while home in homes[:FEW] and not syncing.done():
            check_hook(home, versions)

    with ThreadPoolExecutor(2 * len(homes)) as pool:
        jobs = []
        for home in homes:
            syncing = pool.submit(sync, home)
            jobs.append(syncing)
            if old is not None:
                jobs.append(pool.submit(watch, home, syncing, {old, new}))
        for job in jobs:
            job.result()


def check_hook(home: Home, versions: set[int]) -> None:
    """The pack and the config of one of these versions are in force, and ordinary work goes on."""
    reason = home.hook(PACK_DENIES)
    has_config = any(f"config/version-{version}" in reason for version in versions)
    expect(PACK_RULE in reason and has_config, f"{home.name} is not protected by {versions}: {reason or 'allowed'}")
    reason = home.hook("ls")
    expect(reason == "", f"{home.name} is locked out: {reason}")
