"""Shows a finding: its vertices, its group and its pose.

The pose is struck by a stand-in armature, at which the modifiers point meanwhile. So the artist's own pose, action and
constraints are never touched. All that must be put back is kept on the stand-in, and so follows undo.
"""

import json
from typing import Any, Optional

import bpy
import numpy
from bpy.types import Context, Object
from mathutils import Vector

from . import bones
from .characters import STANDS_FOR, activate, armature_modifier, carrier_of, deformer_of, selected_objects, set_mode
from .errors import UserError
from .packed import gather, matrix_of, unpack

# The custom property of the stand-in that holds, as JSON, the state to put back.
EARLIER = "skinproof_earlier"


def find_stand_in() -> Optional[Object]:
    return next((item for item in bpy.data.objects if item.type == "ARMATURE" and STANDS_FOR in item), None)


def _make_stand_in(context: Context, armature: Object, finding: dict[str, Any]) -> Object:
    """The deform bones without parents or constraints, each posed by its own matrix."""
    stand_in = bones.new_armature(context, "skinproof pose")
    stand_in[STANDS_FOR] = armature
    stand_in.data.display_type = "STICK"
    stand_in.hide_select = True
    world = armature.matrix_world
    with bones.editing(context, stand_in) as edit_bones:
        for bone in armature.data.bones:
            if bone.use_deform:
                ends = {"head": world @ bone.head_local, "tail": world @ bone.tail_local, "zAxis": (0, 0, 1)}
                bones.place(edit_bones.new(bone.name), stand_in, ends)
    matrices = unpack(finding["matrices"], "f4") if finding["matrices"] else []
    for index, name in enumerate(finding["boneNames"] if matrices else []):
        bone = stand_in.pose.bones.get(name)
        if bone:
            rest = bone.bone.matrix_local
            bone.matrix_basis = rest.inverted() @ matrix_of(matrices[16 * index:16 * index + 16]) @ rest
    return stand_in


def _select_vertices(mesh: Object, vertices: list[int]) -> None:
    data = mesh.data
    chosen = numpy.zeros(len(data.vertices), dtype=bool)
    chosen[vertices] = True
    corners = chosen[gather(data.loops, "vertex_index", "i4")]
    data.vertices.foreach_set("select", chosen)
    data.edges.foreach_set("select", chosen[gather(data.edges, "vertices", "i4", 2)].reshape(-1, 2).all(axis=1))
    data.polygons.foreach_set("select", numpy.logical_and.reduceat(corners, gather(data.polygons, "loop_start", "i4")))
    data.update()


def _select_group(mesh: Object, vertices: list[int], names: list[str]) -> None:
    """The first of the finding's bones that holds these vertices. On a half mesh, that may be its twin."""
    both = [each for name in names for each in (name, bpy.utils.flip_name(name))]
    groups = [mesh.vertex_groups[name] for name in both if name in mesh.vertex_groups]
    held = {entry.group for vertex in vertices for entry in mesh.data.vertices[vertex].groups if entry.weight > 0}
    if groups:
        mesh.vertex_groups.active_index = next((group for group in groups if group.index in held), groups[0]).index


def _look_at(context: Context, point: list[float]) -> None:
    for area in context.screen.areas if context.screen else []:
        if area.type == "VIEW_3D":
            area.spaces.active.region_3d.view_location = Vector(point)


def _swap_in(context: Context, armature: Object, stand_in: Object) -> list[str]:
    """Points the armature's modifiers at its stand-in, and gives the names of the objects that it hides."""
    objects = context.view_layer.objects
    meshes = [item for item in objects if item.type == "MESH" and deformer_of(item) == armature]
    for modifier in map(armature_modifier, meshes):
        if modifier:
            modifier.object = stand_in
    # The artist's bones and what hangs from them would be drawn in another pose.
    hidden = [item for item in objects if (item == armature or carrier_of(item, armature)) and not item.hide_get()]
    for item in hidden:
        item.hide_set(True)
    return [item.name for item in hidden]


def show(context: Context, armature: Object, finding: dict[str, Any]) -> None:
    objects = context.view_layer.objects
    meshes = {objects[name]: found for name, found in finding["meshes"].items() if name in objects}
    leave(context)
    active = objects.active
    earlier: dict[str, Any] = {
        "active": active.name if active else "",
        "mode": active.mode if active else "OBJECT",
        "selected": [item.name for item in selected_objects(context)],
    }
    set_mode(context, "OBJECT")
    if any(mesh.type != "MESH" or len(mesh.data.vertices) != found["vertexCount"] for mesh, found in meshes.items()):
        set_mode(context, earlier["mode"])
        raise UserError("A mesh was edited since the check. Check again.")

    stand_in = _make_stand_in(context, armature, finding)
    earlier["hidden"] = _swap_in(context, armature, stand_in)
    editable = [mesh for mesh in meshes if not mesh.data.library]
    for mesh in editable:
        _select_vertices(mesh, unpack(meshes[mesh]["vertices"], "u4"))
    mesh = objects.get(finding["mesh"])
    is_paintable = mesh in editable and mesh.visible_get()
    if is_paintable:
        earlier["masks"] = [mesh.name, mesh.data.use_paint_mask, mesh.data.use_paint_mask_vertex]
    stand_in[EARLIER] = json.dumps(earlier)
    if is_paintable:
        _select_group(mesh, unpack(meshes[mesh]["vertices"], "u4"), finding["bones"])
        activate(context, mesh)
        mesh.data.use_paint_mask_vertex = True
        set_mode(context, "WEIGHT_PAINT")
    if finding["focus"]:
        _look_at(context, finding["focus"])


def restore_rig() -> Optional[dict[str, Any]]:
    """Gives the meshes back to the artist's armature. It calls no operator, so it is safe in a handler."""
    stand_in = find_stand_in()
    if not stand_in:
        return None
    earlier: dict[str, Any] = json.loads(stand_in.get(EARLIER, "{}"))
    for item in bpy.data.objects:
        for modifier in item.modifiers:
            if modifier.type == "ARMATURE" and modifier.object == stand_in:
                modifier.object = stand_in[STANDS_FOR]
    objects = bpy.context.view_layer.objects
    for name in earlier.get("hidden", []):
        if name in objects:
            objects[name].hide_set(False)
    name, by_faces, by_vertices = earlier.get("masks", ["", False, False])
    if name in objects:
        objects[name].data.use_paint_mask_vertex, objects[name].data.use_paint_mask = by_vertices, by_faces
    data = stand_in.data
    bpy.data.objects.remove(stand_in)
    bpy.data.armatures.remove(data)
    return earlier


def leave(context: Context) -> None:
    """Ends the showing of a finding, and puts back the artist's rig, selection of objects and mode."""
    earlier = restore_rig()
    if not earlier:
        return
    set_mode(context, "OBJECT")
    context.view_layer.update()
    objects = context.view_layer.objects
    for item in objects:
        item.select_set(item.name in earlier["selected"])
    objects.active = objects.get(earlier["active"])
    set_mode(context, earlier["mode"])
