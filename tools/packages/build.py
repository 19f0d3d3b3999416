"""Packs an unpacked release archive as an npm package and as a wheel.

Each holds the archive's own binary as its `guard` command, with no launcher and no install script.
"""

import argparse
import io
import json
import subprocess
import tarfile
from dataclasses import dataclass
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZIP_STORED

from wheel.wheelfile import WheelFile

# The floor knows guard's packages by this name.
NAME = "guard-for-agents"
SUMMARY = "Stands in front of an AI coding agent's tool calls and refuses the catastrophic ones"
LICENCE = "MIT OR Apache-2.0"


@dataclass(frozen=True)
class Platform:
    npm_os: str
    npm_cpu: str
    wheel_tag: str


PLATFORMS = {
    "x86_64-unknown-linux-gnu": Platform("linux", "x64", "linux_x86_64"),
    "aarch64-unknown-linux-gnu": Platform("linux", "arm64", "linux_aarch64"),
    "x86_64-apple-darwin": Platform("darwin", "x64", "macosx_10_12_x86_64"),
    "aarch64-apple-darwin": Platform("darwin", "arm64", "macosx_13_0_arm64"),
}


@dataclass(frozen=True)
class Release:
    root: Path
    platform: Platform
    version: str
    is_compressed: bool = True

    @property
    def binary(self) -> Path:
        return self.root / "bin/guard"

    def licences(self) -> list[Path]:
        return sorted(self.root.glob("share/doc/guard/LICENSE-*"))

    def shared_files(self) -> list[Path]:
        return sorted(file for file in self.root.glob("share/**/*") if file.is_file())


def npm_package(release: Release, folder: Path) -> Path:
    platform = release.platform
    name = f"{NAME}-{platform.npm_os}-{platform.npm_cpu}"
    manifest = {
        "name": name,
        "version": release.version,
        "description": SUMMARY,
        "license": LICENCE,
        "os": [platform.npm_os],
        "cpu": [platform.npm_cpu],
        "bin": {"guard": "bin/guard"},
    }
    files = {"package.json": json.dumps(manifest, indent=2).encode() + b"\n"}
    for file in release.licences():
        files[file.name] = file.read_bytes()
    for file in [release.binary, *release.shared_files()]:
        files[str(file.relative_to(release.root))] = file.read_bytes()

    path = folder / f"{name}-{release.version}.tgz"
    with tarfile.open(path, "w:gz", compresslevel=6 if release.is_compressed else 0) as package:
        for inner, content in files.items():
            entry = tarfile.TarInfo(f"package/{inner}")
            entry.size = len(content)
            entry.mode = 0o755 if inner == "bin/guard" else 0o644
            package.addfile(entry, io.BytesIO(content))
    return path


def wheel_tags(release: Release) -> list[str]:
    """Only a static binary may promise to run on every Linux."""
    tag = release.platform.wheel_tag
    if release.platform.npm_os != "linux":
        return [tag]
    headers = subprocess.check_output(["readelf", "--program-headers", release.binary], text=True)
    if "INTERP" in headers:
        return [tag]
    return [tag.replace("linux", "manylinux_2_17"), tag.replace("linux", "musllinux_1_1")]


def wheel(release: Release, folder: Path) -> Path:
    tags = wheel_tags(release)
    stem = f"{NAME.replace('-', '_')}-{release.version}"
    metadata = [
        "Metadata-Version: 2.4",
        f"Name: {NAME}",
        f"Version: {release.version}",
        f"Summary: {SUMMARY}",
        f"License-Expression: {LICENCE}",
        *(f"License-File: {file.name}" for file in release.licences()),
    ]
    layout = [
        "Wheel-Version: 1.0",
        f"Generator: {NAME}",
        "Root-Is-Purelib: false",
        *(f"Tag: py3-none-{tag}" for tag in tags),
    ]

    path = folder / f"{stem}-py3-none-{'.'.join(tags)}.whl"
    with WheelFile(path, "w", ZIP_DEFLATED if release.is_compressed else ZIP_STORED) as package:
        package.write(str(release.binary), f"{stem}.data/scripts/guard")
        for file in release.shared_files():
            package.write(str(file), f"{stem}.data/data/{file.relative_to(release.root)}")
        for file in release.licences():
            package.write(str(file), f"{stem}.dist-info/licenses/{file.name}")
        package.writestr(f"{stem}.dist-info/METADATA", "\n".join(metadata) + "\n")
        package.writestr(f"{stem}.dist-info/WHEEL", "\n".join(layout) + "\n")
    return path


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("root", type=Path, help="the folder that holds bin and share")
    parser.add_argument("target", choices=PLATFORMS)
    parser.add_argument("version")
    parser.add_argument("folder", type=Path, help="where the packages go")
    args = parser.parse_args()

    release = Release(args.root, PLATFORMS[args.target], args.version)
    npm_package(release, args.folder)
    wheel(release, args.folder)


if __name__ == "__main__":
    main()
