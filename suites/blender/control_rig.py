"""Generates a Rigify rig for skeleton.blend, and then tries a bind, a seeded fault and the tools on that rig."""

import math
import os
import sys

import bpy
import numpy
from mathutils import Euler, Matrix, Vector

sys.path.insert(0, os.path.dirname(__file__))
from support import (  # noqa: E402
    add, all_but_weights, assert_bound, assert_control_moves_hand, assert_same, error_of, install_addon, masks_of,
    named, open_file, posed_points, save, seed_fault, select, weights_of, write_weights,
)

install_addon()
from skinproof.session import session  # noqa: E402

run = bpy.ops.skinproof
open_file(os.path.abspath("skeleton.blend"))
settings = bpy.context.scene.skinproof
body, shirt, hair = named("Body"), named("Shirt"), named("Hair")
meshes = [named(name) for name in settings.meshes.keys()]
# The character stands away from the origin and faces +X, and its controls must do so too.
stance = Matrix.LocRotScale((0, 2, 0), Euler((0, 0, math.pi / 2)), None)
settings.armature.matrix_world = stance
bpy.context.view_layer.update()
at_rest, masks = posed_points(body), masks_of(body, settings.armature)

# The control rig takes over the meshes and the hair where they stand, and the metarig stays.
foot = [settings.armature.data.bones[name] for name in ("DEF-foot.L", "DEF-toe.L")]
for bone in foot:
    bone.use_deform = False
assert "legs with feet" in error_of(run.generate_controls) and "metarig" not in bpy.data.objects
for bone in foot:
    bone.use_deform = True

# One of the skeleton's bones has a name that the control rig lacks, and its group must go.
settings.armature.data.bones["DEF-toe.L"].name = "DEF-toes.L"
run.generate_controls()
rig = settings.armature
assert named("metarig").data.rigify_target_rig == rig
assert {"hand_ik.L", "upper_arm_fk.L", "foot_ik.R", "f_index.01_master.R"} <= set(rig.data.bones.keys())
assert_bound(body, rig, masks)
assert numpy.abs(posed_points(body) - at_rest).max() < 0.003
assert (hair.parent, hair.parent_bone) == (rig, "DEF-spine.006")
assert (hair.matrix_world.translation - Vector((0, 2, 1.8))).length < 1e-3
assert numpy.allclose(rig.matrix_world, stance, atol=0.05)
for name in ("DEF-thigh.L", "DEF-shin.L", "DEF-foot.L", "DEF-toe.R", "DEF-forearm.R", "DEF-hand.L"):
    built, generated = (each.matrix_world @ each.data.bones[name].head_local for each in (named("Skeleton"), rig))
    assert (built - generated).length < 0.02, name

# A bind, in the middle of an artist's action, is one undo step that changes only weights.
rig.pose.bones["torso"].location.z = -0.1
rig.pose.bones["torso"].keyframe_insert("location")
settings.bind_options.method = "fit"
save("before.blend")
bpy.ops.ed.undo_push()
state, by_heat = all_but_weights(), weights_of(body)
run.bind("EXEC_DEFAULT", True)
bound = weights_of(body)
assert bound != by_heat
assert_same(state, all_but_weights())
assert {row.status for row in settings.meshes} == {"Bound by fit"} and "Floor" not in settings.meshes
write_weights("bound.json", meshes)
for mesh in meshes:
    assert_bound(mesh, rig, masks if mesh == body else None)
bpy.ops.ed.undo()
assert weights_of(named("Body")) == by_heat
bpy.ops.ed.redo()
body, shirt, settings = named("Body"), named("Shirt"), bpy.context.scene.skinproof
rig = settings.armature
assert weights_of(body) == bound
assert_control_moves_hand(body, rig, "hand_ik.L", "DEF-hand.L")

# A patch of the forearm on the thigh is listed, shown and fixed.
patch = seed_fault(body, "DEF-forearm.L.001", "DEF-thigh.R", 3)
select(rig)
bpy.ops.object.mode_set(mode="POSE")
state, in_own_pose = all_but_weights(), posed_points(body)
run.check()
index = [finding["code"] for finding in session.findings].index("stray-influence")
stray = session.findings[index]
assert session.poses > 20 and (stray["severity"], stray["bones"][0]) == ("error", "DEF-thigh.R")
run.show_finding(index=index)
assert bpy.context.mode == "PAINT_WEIGHT" and bpy.context.object == body
assert [vertex.index for vertex in body.data.vertices if vertex.select] == patch
assert body.vertex_groups.active.name == "DEF-thigh.R"
# Blender draws the worst vertex where the check has it, far from where the artist's pose does.
assert numpy.linalg.norm(posed_points(body)[patch] - stray["focus"], axis=1).min() < 1e-4
assert numpy.linalg.norm(in_own_pose[patch] - stray["focus"], axis=1).min() > 0.1
run.leave_finding()
assert_same(state, all_but_weights())
assert numpy.allclose(posed_points(body), in_own_pose, atol=1e-5)
run.show_finding(index=index)
run.fix(index=index)
assert all(finding["severity"] != "error" for finding in session.findings)
assert all("DEF-thigh.R" not in weights_of(body)[vertex] for vertex in patch)
assert_same(state, all_but_weights())
bpy.ops.object.mode_set(mode="OBJECT")

# In Edit Mode only the selected vertices change, and a locked group stays.
select(body)
before = weights_of(body)
body.vertex_groups["DEF-forearm.L"].lock_weight = True
for items in (body.data.polygons, body.data.edges):
    items.foreach_set("select", [False] * len(items))
body.data.vertices.foreach_set("select", at_rest[:, 1] > 2)
bpy.ops.object.mode_set(mode="EDIT")
settings.bind_options.method = "envelope"
run.bind()
assert bpy.context.mode == "EDIT_MESH"
bpy.ops.object.mode_set(mode="OBJECT")
after = weights_of(body)
changed = [vertex for vertex, row in enumerate(after) if row != before[vertex]]
assert len(changed) > 100 and at_rest[changed, 1].min() > 2
assert [row.get("DEF-forearm.L") for row in after] == [row.get("DEF-forearm.L") for row in before]
assert_bound(body, rig, masks)

# Unbind and transfer keep to their meshes.
for row in settings.meshes:
    row.include = row.name == "Shirt"
run.unbind()
assert not shirt.vertex_groups and weights_of(body) == after
select(shirt, body)
run.transfer()
assert_bound(shirt, rig)

# What cannot be done is said.
twin = add("Twin", shirt.data)
assert "single-user" in error_of(run.bind)
bpy.data.objects.remove(twin)
preferences = bpy.context.preferences.addons["skinproof"].preferences
preferences.command = "/missing/cli.js"
assert "npm install" in error_of(run.bind)
preferences.node = "/missing/node"
assert "nodejs.org" in error_of(run.check)
bpy.ops.preferences.addon_disable(module="skinproof")
