"""The character that the panel works on: how it is chosen, sent to the command and given its answer."""

from collections.abc import Collection
from dataclasses import dataclass
from operator import attrgetter
from typing import Any, Optional

import bpy
from bpy.types import Context, Object

from . import characters, patch, snapshot
from .errors import UserError
from .forms import AUTOMATIC
from .session import session
from .settings import chosen_armature


def selected_meshes(context: Context) -> list[Object]:
    return [item for item in characters.selected_objects(context) if characters.has_faces(item)]


def masked_meshes(context: Context) -> list[Object]:
    """As in Blender's own tools, the selection counts in Edit Mode, and in Weight Paint under a selection mask."""
    active = context.view_layer.objects.active
    if not active or active.type != "MESH":
        return []
    if active.mode == "EDIT":
        return [item for item in context.view_layer.objects if item.type == "MESH" and item.mode == "EDIT"]
    is_masked = active.mode == "WEIGHT_PAINT" and (active.data.use_paint_mask or active.data.use_paint_mask_vertex)
    return [active] if is_masked else []


def _list_meshes(context: Context, meshes: Collection[Object]) -> None:
    rows, names = context.scene.skinproof.meshes, {mesh.name for mesh in meshes}
    for index in reversed(range(len(rows))):
        if rows[index].name not in names:
            rows.remove(index)
    for name in sorted(names - set(rows.keys())):
        rows.add().name = name


def detect(context: Context) -> None:
    """Takes the armature of what is selected, or else the scene's. Selected meshes far from it are a bare figure."""
    scene, selected = context.scene, selected_meshes(context)
    chosen = characters.selected_objects(context)
    chosen.sort(key=lambda item: bool(item != context.view_layer.objects.active))
    armature = next(filter(None, map(characters.armature_of, chosen)), None)
    if not armature:
        armature = chosen_armature(context) or characters.main_armature(scene)[0]
        if selected and not set(selected) & set(characters.meshes_of(scene, armature)):
            armature = None
    own = [mesh for mesh in selected if characters.armature_of(mesh) in (None, armature)]
    found = characters.meshes_of(scene, armature) if armature or not own else []
    if armature != scene.skinproof.armature:
        session.clear_findings()
    scene.skinproof.armature = armature
    _list_meshes(context, {*own, *found})


@dataclass
class Character:
    armature: Optional[Object]
    meshes: list[Object]

    @staticmethod
    def of(context: Context, also: Collection[Object] = ()) -> "Character":
        """The panel's character as the scene has it now. Where the panel has none yet, it is detected."""
        scene, rows = context.scene, context.scene.skinproof.meshes
        # Rows go by name, so those of a deleted character may now name the meshes of another.
        is_bare = any(row.name in scene.objects and not characters.armature_of(scene.objects[row.name]) for row in rows)
        if not chosen_armature(context) and not is_bare:
            detect(context)
        armature = chosen_armature(context)
        listed = [scene.objects[row.name] for row in rows if row.name in scene.objects]
        own = [
            mesh
            for mesh in [*listed, *also]
            if characters.has_faces(mesh) and characters.armature_of(mesh) in (None, armature)
        ]
        found = characters.meshes_of(scene, armature) if armature else []
        meshes = sorted({*own, *found}, key=attrgetter("name"))
        _list_meshes(context, meshes)
        if not meshes:
            raise UserError("There is no mesh to work on. Select the character's meshes, and press Detect Meshes.")
        return Character(armature, meshes)

    def require_armature(self) -> Object:
        if not self.armature:
            raise UserError("There is no armature. Choose one in the panel, or build one under Skeleton.")
        return self.armature

    def changeable(self, meshes: Collection[Object]) -> list[Object]:
        """Those of some meshes that are included and may change. It raises if there is none."""
        rows = bpy.context.scene.skinproof.meshes
        included = [mesh for mesh in self.meshes if mesh in meshes and rows[mesh.name].include]
        free = [mesh for mesh in included if not characters.why_read_only(mesh, self.armature)]
        if not included:
            raise UserError("None of these meshes is included. Tick one in the list.")
        if not free:
            reason = characters.why_read_only(included[0], self.armature)
            raise UserError(f'"{included[0].name}" cannot be changed. {reason}')
        return free

    def job(
        self,
        operation: str,
        targets: Collection[Object] = (),
        options: Optional[dict[str, Any]] = None,
        masked: Collection[Object] = (),
    ) -> dict[str, Any]:
        context = bpy.context
        with characters.object_mode(context):
            context.view_layer.update()
            taken = snapshot.take(context.scene, self.armature, self.meshes, masked)
        rows = [context.scene.skinproof.meshes[mesh.name] for mesh in self.meshes]
        types = {row.name: row.type for row in rows if row.type != AUTOMATIC}
        return {
            "operation": operation,
            "snapshot": taken,
            "targets": [mesh.name for mesh in targets],
            "options": {"meshTypes": types, **(options or {})},
        }

    def accept(self, answer: dict[str, Any]) -> bool:
        """Applies the patch of an answer, shows each mesh's status, and says whether anything changed."""
        context, changes = bpy.context, answer["patch"]
        with characters.object_mode(context):
            self.armature = patch.apply(context, self.armature, self.meshes, changes)
        context.scene.skinproof.armature = self.armature
        for row in context.scene.skinproof.meshes:
            row.status = answer["statuses"].get(row.name, "")
        has_changed = bool(changes["meshes"] or changes["bones"] or changes["constraints"])
        session.is_stale |= has_changed
        return has_changed
