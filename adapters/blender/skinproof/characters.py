"""Which objects of a scene make a character, and which of them may be changed."""

from collections.abc import Iterator
from contextlib import contextmanager
from operator import attrgetter
from typing import Optional

import bpy
from bpy.types import Context, Object, Scene
from mathutils import Vector

# The custom property by which the stand-in that shows a finding's pose names the artist's armature.
STANDS_FOR = "skinproof_stands_for"

# In sizes of the skeleton: how far outside its bounds the centre of one of its meshes may lie, how far such a mesh
# must rise above its lowest joint, which a floor does not, and how large it may be, which a backdrop exceeds.
MOST_OFFSET = 0.25
LEAST_RISE = 0.01
MOST_EXTENT = 4


def armature_modifier(mesh: Object) -> Optional[bpy.types.Modifier]:
    return next((each for each in mesh.modifiers if each.type == "ARMATURE" and each.object), None)


def deformer_of(mesh: Object) -> Optional[Object]:
    """The armature that deforms a mesh: by a modifier, or as its parent in the manner of old files."""
    modifier = armature_modifier(mesh)
    if modifier:
        return modifier.object.get(STANDS_FOR) or modifier.object
    return mesh.parent if mesh.parent and mesh.parent_type == "ARMATURE" else None


def armature_of(item: Optional[Object]) -> Optional[Object]:
    """The armature that an object is, is deformed by or hangs from."""
    while item and item.type != "ARMATURE":
        item = (item.type == "MESH" and deformer_of(item)) or item.parent
    return item and (item.get(STANDS_FOR) or item)


def carrier_of(item: Object, armature: Optional[Object]) -> Optional[bpy.types.Bone]:
    """The bone that an object hangs from, directly or through its parents."""
    while item.parent and item.parent != armature:
        item = item.parent
    return item.parent.data.bones.get(item.parent_bone) if item.parent and item.parent_type == "BONE" else None


def is_bound(mesh: Object, armature: Optional[Object]) -> bool:
    """Whether the armature deforms a mesh and has groups in it. It is quick, and does not look at the weights."""
    return bool(armature and deformer_of(mesh) == armature and deform_groups(mesh, armature))


def deform_groups(mesh: Object, armature: Object) -> list[bpy.types.VertexGroup]:
    """The groups that move the skin. All others are masks and the like, and are never read or changed."""
    bones = armature.data.bones
    return [group for group in mesh.vertex_groups if group.name in bones and bones[group.name].use_deform]


def is_linked(item: Object) -> bool:
    """Whether an object or its data comes from another file, also through an override."""
    return any(block.library or block.override_library for block in (item, item.data))


def why_read_only(mesh: Object, armature: Optional[Object]) -> str:
    """Why the groups of a mesh may not be changed, or the empty string."""
    if is_linked(mesh):
        return "It is linked from another file. Change it there, or make it local."
    if mesh.data.users - mesh.data.use_fake_user > 1:
        twin = next((other for other in bpy.data.objects if other.data == mesh.data and other != mesh), None)
        if twin:
            return f'It shares its mesh data, and so its weights, with "{twin.name}". Make it single-user.'
    if carrier_of(mesh, armature) and deformer_of(mesh) != armature:
        return "It hangs from a bone, and weights would move it twice. Clear its parent."
    return ""


def _bounds(points: list[Vector]) -> tuple[Vector, Vector]:
    return Vector(map(min, zip(*points))), Vector(map(max, zip(*points)))


def _is_around(mesh: Object, low: Vector, high: Vector) -> bool:
    """Whether a mesh lies around a skeleton's bounds. A floor, a backdrop and a prop that lies aside do not."""
    size = max(high - low)
    own_low, own_high = _bounds([mesh.matrix_world @ Vector(corner) for corner in mesh.bound_box])
    centre = (own_low + own_high) / 2
    margin = MOST_OFFSET * size
    is_near = all(low[axis] - margin <= centre[axis] <= high[axis] + margin for axis in range(3))
    return bool(is_near and own_high.z > low.z + LEAST_RISE * size and max(own_high - own_low) < MOST_EXTENT * size)


def has_faces(item: Object) -> bool:
    return bool(item.type == "MESH" and len(item.data.polygons) > 0)


def meshes_of(scene: Scene, armature: Optional[Object]) -> list[Object]:
    """By name: the meshes that belong to an armature, and the visible ones that lie around it and belong to none."""
    widgets = {
        bone.custom_shape for rig in scene.objects if rig.type == "ARMATURE" and rig.pose for bone in rig.pose.bones
    }
    bones = [bone for bone in armature.data.bones if bone.use_deform] if armature else []
    ends = [armature.matrix_world @ end for bone in bones for end in (bone.head_local, bone.tail_local) if armature]
    bounds = _bounds(ends) if ends else None

    def belongs(mesh: Object) -> bool:
        if armature and deformer_of(mesh) == armature:
            return True
        if mesh in widgets or mesh.hide_render or not mesh.visible_get():
            return False
        owner = armature_of(mesh)
        return bool(owner == armature if owner else bounds is None or _is_around(mesh, *bounds))

    return sorted((item for item in scene.objects if has_faces(item) and belongs(item)), key=attrgetter("name"))


def main_armature(scene: Scene) -> tuple[Optional[Object], list[Object]]:
    """The armature that deforms most vertices, and the others that deform some. Of idle ones, a control rig wins."""
    armatures = [item for item in scene.objects if item.type == "ARMATURE" and STANDS_FOR not in item]
    armatures.sort(key=attrgetter("name"))
    counts = {armature: 0 for armature in armatures}
    for mesh in filter(has_faces, scene.objects):
        if deformer_of(mesh) in counts:
            counts[deformer_of(mesh)] += len(mesh.data.vertices)
    armatures.sort(key=lambda item: (counts[item], item.visible_get(), len(item.data.bones)), reverse=True)
    return next(iter(armatures), None), [other for other in armatures[1:] if counts[other] > 0]


def selected_objects(context: Context) -> list[Object]:
    return [item for item in context.view_layer.objects if item and item.select_get()]


def activate(context: Context, item: Object) -> None:
    """Makes an object the active one, and the only one that is selected."""
    for other in selected_objects(context):
        other.select_set(False)
    item.select_set(True)
    context.view_layer.objects.active = item


def set_mode(context: Context, mode: str) -> None:
    active = context.view_layer.objects.active
    if active and active.mode != mode and bpy.ops.object.mode_set.poll():
        bpy.ops.object.mode_set(mode=mode)


@contextmanager
def object_mode(context: Context) -> Iterator[None]:
    """Leaves Edit or Sculpt Mode for a while, since those work on a copy of the data."""
    active = context.view_layer.objects.active
    mode = active.mode if active else "OBJECT"
    if mode not in {"EDIT", "SCULPT"}:
        yield
        return
    set_mode(context, "OBJECT")
    try:
        yield
    finally:
        if context.view_layer.objects.active == active:
            set_mode(context, mode)
