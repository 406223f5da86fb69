"""Writes the command's result into vertex groups. Its format is in commands/blender/patch.ts."""

from collections import defaultdict
from typing import Any, Optional

import bpy
from bpy.types import Context, Object

from . import bones, constraints
from .characters import armature_modifier, deform_groups, deformer_of
from .errors import UserError
from .packed import unpack
from .snapshot import mirrors_of


def _add_modifier(context: Context, mesh: Object, armature: Object) -> None:
    """A new Armature modifier goes after the last Mirror, and before a Subdivision, so that it poses the whole cage."""
    kinds = [each.type for each in mesh.modifiers]
    start = max((index + 1 for index, kind in enumerate(kinds) if kind == "MIRROR"), default=0)
    index = next((index for index in range(start, len(kinds)) if kinds[index] == "SUBSURF"), len(kinds))
    modifier = mesh.modifiers.new("Armature", "ARMATURE")
    modifier.object = armature
    if index < len(kinds):
        with context.temp_override(object=mesh):
            bpy.ops.object.modifier_move_to_index(modifier=modifier.name, index=index)


def _connect(context: Context, mesh: Object, armature: Object) -> None:
    if deformer_of(mesh) == armature:
        return
    modifier = armature_modifier(mesh) or next((each for each in mesh.modifiers if each.type == "ARMATURE"), None)
    if modifier:
        modifier.object = armature
    else:
        _add_modifier(context, mesh, armature)


def _write_groups(mesh: Object, armature: Object, names: list[str], change: dict[str, Any]) -> None:
    groups = mesh.vertex_groups
    active = groups.active.name if groups.active else None
    vertices = unpack(change["vertices"], "u4")
    weights = change["weights"]
    offsets, joints = unpack(weights["offsets"], "u4"), unpack(weights["joints"], "u2")
    values = unpack(weights["values"], "f4")

    free = {group.index for group in deform_groups(mesh, armature) if not group.lock_weight}
    members: dict[int, list[int]] = defaultdict(list)
    for vertex in vertices:
        for entry in mesh.data.vertices[vertex].groups:
            if entry.group in free:
                members[entry.group].append(vertex)
    for index, held in members.items():
        groups[index].remove(held)

    wanted = [names[joint] for joint in sorted(set(joints))]
    if mirrors_of(mesh):
        # The Mirror modifier gives the image the group of the other side only if that exists.
        wanted += [name for name in map(bpy.utils.flip_name, wanted) if name in armature.data.bones]
    by_name = {name: groups.get(name) or groups.new(name=name) for name in wanted}
    for row, vertex in enumerate(vertices):
        for entry in range(offsets[row], offsets[row + 1]):
            by_name[names[joints[entry]]].add((vertex,), values[entry], "REPLACE")
    for joint in change["dropped"]:
        groups.remove(groups[names[joint]])
    if active is not None and active in groups:
        groups.active_index = groups[active].index
    mesh.data.update()


def apply(context: Context, armature: Optional[Object], meshes: list[Object], patch: dict[str, Any]) -> Object:
    """Applies a patch to the character of its snapshot, outside Edit Mode. It gives the armature, which may be new."""
    for change in patch["meshes"]:
        mesh = meshes[change["mesh"]]
        if len(mesh.data.vertices) != change["vertexCount"]:
            raise UserError(f'"{mesh.name}" was edited in the meantime. Run it again.')
    if patch["bones"]:
        armature = armature or bones.new_armature(context, "Skeleton")
        bones.add(context, armature, patch["bones"])
    constraints.add(armature, patch["names"], patch["constraints"])
    for change in patch["meshes"]:
        _write_groups(meshes[change["mesh"]], armature, patch["names"], change)
        _connect(context, meshes[change["mesh"]], armature)
    return armature
