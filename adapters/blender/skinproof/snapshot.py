"""A character at rest, vertex for vertex, as the command reads it. Its format is in commands/blender/snapshot.ts."""

from collections.abc import Collection
from typing import Any, Optional

import bpy
import numpy
from bpy.types import Object, Scene
from mathutils import Matrix

from . import constraints
from .characters import armature_modifier, carrier_of, deform_groups, deformer_of, why_read_only
from .packed import by_columns, gather, pack


def rest_matrix(item: Object, armature: Optional[Object]) -> Matrix:
    """The world matrix that an object has while the armature is at rest."""
    bone = carrier_of(item, armature)
    if not armature or not bone:
        return item.matrix_world
    posed = armature.matrix_world @ armature.pose.bones[bone.name].matrix
    return armature.matrix_world @ bone.matrix_local @ posed.inverted_safe() @ item.matrix_world


def _describe_armature(armature: Object, places: dict[str, int]) -> dict[str, Any]:
    bones = [
        {
            "name": bone.name,
            "parent": places[bone.parent.name] if bone.parent else -1,
            "matrix": by_columns(bone.matrix_local, bone.name),
            "length": bone.length,
            "deform": bone.use_deform,
            "flipped": places.get(bpy.utils.flip_name(bone.name), places[bone.name]),
            "constraint": constraints.describe(armature.pose.bones[bone.name], places),
        }
        for bone in armature.data.bones
    ]
    return {"name": armature.name, "matrix": by_columns(armature.matrix_world, armature.name), "bones": bones}


def mirrors_of(mesh: Object) -> list[bpy.types.Modifier]:
    return [each for each in mesh.modifiers if each.type == "MIRROR" and (each.show_viewport or each.show_render)]


def _describe_mirrors(mesh: Object) -> list[dict[str, Any]]:
    return [
        {
            "space": by_columns(
                each.mirror_object.matrix_world.inverted_safe() @ mesh.matrix_world
                if each.mirror_object
                else Matrix.Identity(4),
                mesh.name,
            ),
            "axis": axis,
            "merge": each.merge_threshold if each.use_mirror_merge else 0,
            "keeps": (-1 if each.use_bisect_flip_axis[axis] else 1) if each.use_bisect_axis[axis] else 0,
            "flipsGroups": each.use_mirror_vertex_groups,
        }
        for each in mirrors_of(mesh)
        for axis in range(3)
        if each.use_axis[axis]
    ]


def _describe_weights(mesh: Object, bone_of: dict[int, int]) -> dict[str, str]:
    offsets, joints, values = [0], [], []
    for vertex in mesh.data.vertices:
        for entry in vertex.groups:
            if entry.group in bone_of:
                joints.append(bone_of[entry.group])
                values.append(entry.weight)
        offsets.append(len(joints))
    return {"offsets": pack(offsets, "u4"), "joints": pack(joints, "u2"), "values": pack(values, "f4")}


def _describe_mesh(mesh: Object, armature: Optional[Object], places: dict[str, int], masked: bool) -> dict[str, Any]:
    data = mesh.data
    data.calc_loop_triangles()
    points = data.shape_keys.reference_key.data if data.shape_keys else data.vertices
    materials = [slot.name for slot in mesh.material_slots] or [""]
    groups = deform_groups(mesh, armature) if armature else []
    deformed = armature is not None and deformer_of(mesh) == armature
    modifier, carrier = armature_modifier(mesh), carrier_of(mesh, armature)
    material_indices = numpy.clip(gather(data.loop_triangles, "material_index", "i4"), 0, len(materials) - 1)
    return {
        "name": mesh.name,
        "matrix": by_columns(rest_matrix(mesh, armature), mesh.name),
        "positions": pack(gather(points, "co", "f4", 3), "f4"),
        "triangles": pack(gather(data.loop_triangles, "vertices", "i4", 3), "u4"),
        "materials": materials,
        "triangleMaterials": pack(material_indices, "u2"),
        "mirrors": _describe_mirrors(mesh),
        "weights": _describe_weights(mesh, {group.index: places[group.name] for group in groups}),
        "groups": [places[group.name] for group in groups],
        "locked": [places[group.name] for group in groups if group.lock_weight],
        "deformed": deformed,
        "preservesVolume": bool(deformed and modifier and modifier.use_deform_preserve_volume),
        "parentBone": places[carrier.name] if carrier else -1,
        "selection": pack(gather(data.vertices, "select", "?"), "u1") if masked else None,
        "readOnly": why_read_only(mesh, armature),
    }


def _unflipped_bone(armature: Optional[Object]) -> str:
    """The name of a deform bone whose side Blender does not see, such as "mixamorig:LeftArm", or the empty string."""
    names = [bone.name for bone in armature.data.bones if bone.use_deform] if armature else []
    twinned = [name for name in names if "Left" in name and name.replace("Left", "Right") in names]
    return next((name for name in twinned if bpy.utils.flip_name(name) == name), "")


def _notes_on(mesh: Object, armature: Optional[Object]) -> list[str]:
    """What in the modifiers keeps the weights from acting as they are read."""
    modifier, stack = armature_modifier(mesh), list(mesh.modifiers)
    notes = []
    if modifier and not modifier.use_vertex_groups:
        notes.append(f'The Armature modifier of "{mesh.name}" does not use vertex groups. Switch that on.')
    for mirror in mirrors_of(mesh):
        if modifier and stack.index(mirror) > stack.index(modifier):
            notes.append(f'"{mesh.name}" is mirrored after it is posed, so its halves move alike. Move Mirror up.')
        elif not mirror.use_mirror_vertex_groups:
            notes.append(f'Both halves of "{mesh.name}" follow the same bones. Switch on Vertex Groups in its Mirror.')
        elif _unflipped_bone(armature):
            notes.append(
                f'Both halves of "{mesh.name}" follow the same bones, since Blender finds no side in a name like '
                f'"{_unflipped_bone(armature)}". Apply its Mirror, or end the names of the bones in .L and .R.'
            )
    return notes


def take(
    scene: Scene, armature: Optional[Object], meshes: list[Object], masked: Collection[Object] = ()
) -> dict[str, Any]:
    """Describes a character. Of the `masked` meshes, only the selected vertices may change."""
    places = {bone.name: index for index, bone in enumerate(armature.data.bones)} if armature else {}
    return {
        "unit": 1.0 if scene.unit_settings.system == "NONE" else scene.unit_settings.scale_length,
        "armature": _describe_armature(armature, places) if armature else None,
        "meshes": [_describe_mesh(mesh, armature, places, mesh in masked) for mesh in meshes],
        "actions": [],
        "notes": [note for mesh in meshes for note in _notes_on(mesh, armature)],
    }
