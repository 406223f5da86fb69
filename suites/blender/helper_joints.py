"""Helper joints become constraints, both where the add-on adds them and where helped.glb brings them."""

import math
import os
import sys

import bpy
import numpy
from bpy.types import Object
from mathutils import Matrix

sys.path.insert(0, os.path.dirname(__file__))
from support import assert_bound, install_addon, named, open_file, select  # noqa: E402


def turn_of(rig: Object, name: str) -> Matrix:
    """How a bone has turned from rest, in the armature's space."""
    bone = rig.pose.bones[name]
    return (bone.matrix @ bone.bone.matrix_local.inverted()).to_3x3()


def turn(rig: Object, name: str, rotation: Matrix) -> None:
    rest = rig.data.bones[name].matrix_local.to_3x3()
    rig.pose.bones[name].matrix_basis = (rest.inverted() @ rotation @ rest).to_4x4()
    bpy.context.view_layer.update()


def assert_driven(rig: Object) -> None:
    forearm, hand = "DEF-forearm.L", "DEF-hand.L"
    along = rig.data.bones[hand].head_local - rig.data.bones[forearm].head_local
    turn(rig, hand, Matrix.Rotation(0.6, 3, along.orthogonal()) @ Matrix.Rotation(math.radians(150), 3, along))
    twists = [name for name in rig.data.bones.keys() if "helper_twist" in name and name.endswith("_DEF-hand.L")]
    assert twists
    for name in twists:
        wanted = Matrix.Rotation(math.radians(1.5 * int(name.split("twist")[1][:2])), 3, along)
        assert numpy.allclose(turn_of(rig, name), wanted, atol=1e-3), name
    # A turn that an action has baked in does not count twice.
    half, axis = "helper_bend50_DEF-forearm.L", (0.2, 0.3, 1)
    turn(rig, half, Matrix.Rotation(1, 3, axis))
    turn(rig, forearm, Matrix.Rotation(2, 3, axis))
    assert numpy.allclose(turn_of(rig, half), Matrix.Rotation(1, 3, axis), atol=1e-3)


install_addon()
open_file(os.path.abspath("skeleton.blend"))
bpy.ops.skinproof.helpers()
rig = bpy.context.scene.skinproof.armature
assert_bound(named("Shirt"), rig)
assert any("helper_" in name for name in named("Body").vertex_groups.keys())
assert_driven(rig)

for item in list(bpy.data.objects):
    bpy.data.objects.remove(item)
# Blender 3.4's importer uses a name that numpy has dropped.
setattr(numpy, "bool", bool)
bpy.ops.import_scene.gltf(filepath=os.path.abspath("helped.glb"))
rig = next(item for item in bpy.data.objects if item.type == "ARMATURE")
count = len(rig.data.bones)
select(rig)
bpy.context.scene.skinproof.helpers_options.maxJoints = 0
bpy.ops.skinproof.helpers()
assert len(rig.data.bones) == count
assert_driven(rig)
