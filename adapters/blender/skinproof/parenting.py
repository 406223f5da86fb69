"""Hangs objects from an armature or from one of its bones, where they stand at rest."""

from bpy.types import Bone, Object
from mathutils import Matrix, Vector
from mathutils.geometry import intersect_point_line


def parent(item: Object, armature: Object) -> None:
    """Lets an object that has no parent move with the armature object."""
    if not item.parent:
        item.parent, item.parent_type = armature, "OBJECT"
        item.matrix_parent_inverse = armature.matrix_world.inverted_safe()


def attach(item: Object, armature: Object, bone: Bone, rest: Matrix) -> None:
    """Hangs an object from a bone, so that it has the world matrix `rest` while the armature is at rest."""
    tail = bone.matrix_local @ Matrix.Translation((0, bone.length, 0))
    hook = armature.matrix_world if bone.use_relative_parent else armature.matrix_world @ tail
    item.parent, item.parent_type, item.parent_bone = armature, "BONE", bone.name
    # Its own location, rotation and scale stay as they are, since they may be keyed.
    item.matrix_parent_inverse = hook.inverted_safe() @ rest @ item.matrix_basis.inverted_safe()


def nearest_bone(armature: Object, point: Vector) -> Bone:
    """The deform bone that is nearest to a point in the world, at rest."""
    local = armature.matrix_world.inverted_safe() @ point

    def distance(bone: Bone) -> float:
        along = intersect_point_line(local, bone.head_local, bone.tail_local)[1]
        return float((bone.head_local.lerp(bone.tail_local, min(1, max(0, along))) - local).length)

    return min([bone for bone in armature.data.bones if bone.use_deform] or armature.data.bones, key=distance)


def centre_of(item: Object, world: Matrix) -> Vector:
    return world @ (sum((Vector(corner) for corner in item.bound_box), Vector()) / 8)
