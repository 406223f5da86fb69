"""Finds the skinproof command, and runs one job in it."""

import json
import os
import shutil
import subprocess
import tempfile
from pathlib import Path
from typing import Any, Optional

import bpy

from .errors import UserError
from .installation import INSTALLATION

NO_NODE = "Node.js was not found. Install version 20 or later from nodejs.org"
NO_COMMAND = 'The skinproof command was not found. Run "npm install --global" with its git URL or tarball'


def _script_of(command: Optional[str]) -> Optional[str]:
    """The script behind npm's launcher, which is a link to it or, on Windows, a batch file near it."""
    if not command:
        return None
    path = Path(command).resolve()
    beside = [folder / "skinproof/dist/cli.js" for folder in (path.parent / "node_modules", path.parent.parent)]
    return next((str(each) for each in [path, *beside] if each.suffix == ".js" and each.is_file()), None)


def locate() -> list[str]:
    """Node and the script: those of the preferences, else those that wrote the add-on, else those on the path."""
    addon = bpy.context.preferences.addons.get(__package__)
    node, command = (addon.preferences.node, addon.preferences.command) if addon else ("", "")
    if node:
        node = shutil.which(bpy.path.abspath(node))
    else:
        node = shutil.which(INSTALLATION["node"]) or shutil.which("node")
    if command:
        script = _script_of(bpy.path.abspath(command))
    else:
        script = _script_of(INSTALLATION["command"]) or _script_of(shutil.which("skinproof"))
    if not node or not script:
        advice = NO_COMMAND if node else NO_NODE
        raise UserError(f"{advice}, or give its path in the add-on's preferences.", "unavailable")
    return [node, script]


class Run:
    """A job under way. It talks through files, so that Blender needs no thread and never waits on a pipe."""

    def __init__(self, job: dict[str, Any]) -> None:
        words = locate()
        self._folder = Path(tempfile.mkdtemp(prefix="skinproof-"))
        # The command looks for its config from its working folder upward.
        home = os.path.dirname(bpy.data.filepath)
        home = home if os.path.isdir(home) else str(self._folder)
        whole = {**job, "version": INSTALLATION["jobVersion"], "file": bpy.data.filepath or "untitled.blend"}
        try:
            (self._folder / "job").write_text(json.dumps(whole), encoding="utf-8")
            with open(self._folder / "progress", "wb") as progress, open(self._folder / "errors", "wb") as errors:
                self._process = subprocess.Popen(
                    [*words, "blender-job", str(self._folder / "job"), str(self._folder / "answer")],
                    cwd=home,
                    stdin=subprocess.DEVNULL,
                    stdout=progress,
                    stderr=errors,
                    creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
                )
        except OSError as error:
            shutil.rmtree(self._folder, ignore_errors=True)
            raise UserError(f"{words[0]} could not be started: {error.strerror}.", "unavailable") from error

    def _read(self, name: str) -> str:
        return (self._folder / name).read_text(encoding="utf-8", errors="replace")

    def is_done(self) -> bool:
        return self._process.poll() is not None

    def progress(self) -> tuple[str, float]:
        """The stage that it is at, and the fraction that is done."""
        try:
            last = json.loads(self._read("progress").split("\n")[-2])
            return last["stage"], last["done"]
        except (IndexError, ValueError):
            return "starting", 0.0

    def answer(self) -> dict[str, Any]:
        """Waits for the end, and gives the answer or raises the command's error."""
        try:
            self._process.wait()
            if not (self._folder / "answer").exists():
                lines = self._read("errors").strip().splitlines()
                print(*lines, sep="\n")
                reason = next((line for line in lines if "Error" in line or "skinproof:" in line), "It was stopped")
                raise UserError(
                    f"The command failed. {reason.rstrip('.')}. It needs Node.js 20 or later, "
                    "and the skinproof that this add-on came from.",
                    "unavailable",
                )
            answer: dict[str, Any] = json.loads(self._read("answer"))
        finally:
            self.close()
        if "error" in answer:
            raise UserError(answer["error"])
        return answer

    def close(self) -> None:
        """Stops the command if it still runs, and removes its files."""
        self._process.kill()
        self._process.wait()
        shutil.rmtree(self._folder, ignore_errors=True)
