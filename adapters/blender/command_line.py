"""Reads or writes a .blend for the command line. Blender runs it with the paths of a request and of its answer."""

import json
import os
import sys
from typing import Any

import bpy

sys.dont_write_bytecode = True
sys.path.insert(0, os.path.dirname(__file__))

from skinproof import actions, characters, patch, snapshot  # noqa: E402
from skinproof.errors import UserError  # noqa: E402


def version_text(version: tuple[int, ...]) -> str:
    return f"{version[0]}.{version[1]}"


def open_file(path: str) -> None:
    if bpy.app.version < (3, 4):
        raise UserError(f"Blender {bpy.app.version_string} is too old. Install 3.4 or later.", "unavailable")
    try:
        bpy.ops.wm.open_mainfile(filepath=path, use_scripts=False)
    except RuntimeError as error:
        # Blender also raises for a file that it did open, such as one made for a render engine that it lacks.
        if not bpy.data.filepath:
            reason = str(error).strip().removeprefix("Error: ")
            raise UserError(
                f"Blender {bpy.app.version_string} cannot open it: it is damaged, or from a newer Blender. {reason}",
                "invalid-file",
            ) from error


def read() -> dict[str, Any]:
    scene = bpy.context.scene
    paths = [library.filepath for library in bpy.data.libraries if not library.packed_file]
    missing = [path for path in paths if not os.path.exists(bpy.path.abspath(path))]
    armature, others = characters.main_armature(scene)
    taken = snapshot.take(scene, armature, characters.meshes_of(scene, armature))
    taken["notes"] += [f'It links "{path}", which is missing. What comes from there is left out.' for path in missing]
    if armature:
        taken["notes"] += [f'Only the armature "{armature.name}" is read, and not "{other.name}".' for other in others]
        taken["actions"] = actions.sample_all(scene, armature)
    return taken


def write(request: dict[str, Any]) -> list[str]:
    made_by, running = version_text(bpy.data.version), version_text(bpy.app.version)
    if bpy.data.version[:2] > bpy.app.version[:2]:
        raise UserError(
            f"The file is from Blender {made_by}, and {running} would lose some of it in saving. "
            "Set SKINPROOF_BLENDER to a newer Blender.",
            "unavailable",
        )
    scene = bpy.context.scene
    armature, _ = characters.main_armature(scene)
    with characters.object_mode(bpy.context):
        patch.apply(bpy.context, armature, characters.meshes_of(scene, armature), request["patch"])
    with open(request["file"], "rb") as original:
        compressed = original.read(7) != b"BLENDER"
    try:
        os.makedirs(os.path.dirname(request["saved"]), exist_ok=True)
        bpy.ops.wm.save_as_mainfile(filepath=request["saved"], copy=True, compress=compressed, relative_remap=True)
    except (OSError, RuntimeError) as error:
        raise UserError(f"It could not be saved. {str(error).strip()}", "file-access") from error
    return [] if made_by == running else [f"The file was from Blender {made_by}, and is now saved by {running}."]


def main(asked: str, answered: str) -> None:
    with open(asked, encoding="utf-8") as file:
        request = json.load(file)
    try:
        open_file(request["file"])
        result: dict[str, Any] = {"answer": write(request) if "patch" in request else read()}
    except UserError as error:
        result = {"error": str(error), "code": error.code}
    with open(answered, "w", encoding="utf-8") as file:
        json.dump(result, file)


if __name__ == "__main__":
    main(*sys.argv[sys.argv.index("--") + 1:])
