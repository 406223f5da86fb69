"""Binds a half mesh under a Mirror modifier beside a linked one, and saves them with a script as scripted.blend."""

import os
import sys

import bmesh
import bpy
import numpy

sys.path.insert(0, os.path.dirname(__file__))
from support import (  # noqa: E402
    all_but_weights, assert_bound, assert_same, error_of, install_addon, named, open_file, posed_points, save,
    weights_of,
)

install_addon()
from skinproof.session import session  # noqa: E402

run = bpy.ops.skinproof
open_file(os.path.abspath("skeleton.blend"))
settings, body, skeleton = bpy.context.scene.skinproof, named("Body"), named("Skeleton")

body.shape_key_clear()
body.vertex_groups.clear()
body.modifiers.clear()
half = bmesh.new()
half.from_mesh(body.data)
half.transform(body.matrix_world)
bmesh.ops.reverse_faces(half, faces=half.faces)
bmesh.ops.bisect_plane(half, geom=[*half.verts, *half.edges, *half.faces], plane_no=(1, 0, 0), clear_inner=True)
half.to_mesh(body.data)
body.matrix_basis.identity()
body.modifiers.new("Mirror", "MIRROR")
body.modifiers.new("Subdivision", "SUBSURF").show_viewport = False

plate = named("Plate")
bpy.data.libraries.write(os.path.abspath("library.blend"), {plate.data})
with bpy.data.libraries.load(os.path.abspath("library.blend"), link=True) as (_, linked):
    linked.meshes = ["Plate"]
plate.data = linked.meshes[0]
of_plate = weights_of(plate)

run.bind()
assert [each.type for each in body.modifiers] == ["MIRROR", "ARMATURE", "SUBSURF"]
assert_bound(body, skeleton)
assert weights_of(plate) == of_plate

# The half that exists only in the modifier follows the bones of its own side.
at_rest = posed_points(body)
arm = skeleton.pose.bones["DEF-forearm.R"]
arm.rotation_quaternion = (0.8, 0.6, 0, 0)
moved = numpy.linalg.norm(posed_points(body) - at_rest, axis=1) > 0.01
assert moved.sum() > 100 and at_rest[moved, 0].max() < 0
arm.keyframe_insert("rotation_quaternion")

state = all_but_weights()
run.weights(tool="smooth")
run.weights(tool="cleanup")
run.weights(tool="mirror")
run.fingers()
assert not session.error
assert_same(state, all_but_weights())
assert_bound(body, skeleton)
for row in settings.meshes:
    row.include = row.name == "Plate"
assert "linked from another file" in error_of(run.bind)

# Names that Blender cannot flip would leave the other half behind, and the panel says so.
for side in ("Left", "Right"):
    skeleton.data.bones[f"DEF-hand.{side[0]}"].name = f"mixamorig:{side}Hand"
run.detect()
assert any("mixamorig:LeftHand" in note for note in session.notes)
for side in ("Left", "Right"):
    skeleton.data.bones[f"mixamorig:{side}Hand"].name = f"DEF-hand.{side[0]}"

script = bpy.data.texts.new("on_load.py")
script.write(f"open({os.path.abspath('script-ran')!r}, 'w')")
script.use_module = True
save("scripted.blend")
