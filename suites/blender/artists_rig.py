"""A bind and a check of an artist's file. The arguments are the file, its IK control and its bone of the left hand."""

import os
import sys

import bpy

sys.path.insert(0, os.path.dirname(__file__))
from support import (  # noqa: E402
    ARGUMENTS, all_but_weights, assert_bound, assert_control_moves_hand, assert_same, install_addon, masks_of, named,
    open_file, weights_of,
)

path, control, hand = ARGUMENTS
install_addon()
from skinproof.session import session  # noqa: E402

open_file(path)
state = all_but_weights()
rig = named("rig")
meshes = [item for item in bpy.context.scene.objects if item.type == "MESH" and item.find_armature() == rig]
masks = {mesh.name: masks_of(mesh, rig) for mesh in meshes}
bpy.ops.skinproof.bind()
assert_same(state, all_but_weights())
bound = {mesh.name: weights_of(mesh) for mesh in meshes}
for mesh in meshes:
    assert_bound(mesh, rig, masks[mesh.name])
bpy.ops.skinproof.check()
assert session.poses > 20 and all(finding["severity"] != "error" for finding in session.findings)
if rig.animation_data:
    rig.animation_data.action = None
assert_control_moves_hand(named(max(bound, key=lambda name: len(bound[name]))), rig, control, hand)

# The command line has bound the same file.
open_file(os.path.abspath("bound.blend"))
assert_same(state, all_but_weights())
assert bound == {name: weights_of(named(name)) for name in bound}
