"""From bare meshes through markers to skeleton.blend, from which the other scripts start."""

import os
import sys

import bpy

sys.path.insert(0, os.path.dirname(__file__))
from support import add, assert_bound, build_sample, install_addon, masks_of, named, save, select  # noqa: E402

install_addon()
run = bpy.ops.skinproof
meshes = build_sample()
body, shirt = named("Body"), named("Shirt")
body.shape_key_add(name="Basis")
body.shape_key_add(name="Lump").data[0].co.x += 0.01
body.vertex_groups.new(name="Mask").add(range(50), 0.25, "REPLACE")
shirt.modifiers.new("Subdivision", "SUBSURF")
floor = add("Floor", bpy.data.meshes.new("Floor"))
floor.data.from_pydata([(-1, -1, 0), (1, -1, 0), (1, 1, 0), (-1, 1, 0)], [], [(0, 1, 2, 3)])
hair = add("Hair", bpy.data.curves.new("Hair", "CURVE"))
hair.data.splines.new("POLY").points.add(1)
hair.location = (0, 0, 1.8)
masks = masks_of(body, None)
settings = bpy.context.scene.skinproof
settings.bind_options.method = "heat"

# The skeleton follows a marker that was moved.
select(*meshes)
run.guess_markers()
assert sorted(settings.meshes.keys()) == sorted(mesh.name for mesh in meshes)
knee = named("left.knee")
knee.location.z += 0.03
bpy.context.view_layer.update()
run.build_skeleton()
skeleton = settings.armature
assert abs(skeleton.data.bones["DEF-shin.R"].head_local.z - knee.location.z) < 0.005
assert [each.type for each in shirt.modifiers] == ["ARMATURE", "SUBSURF"] and not floor.modifiers
assert_bound(body, skeleton, masks)
select(hair)
run.attach()
assert hair.parent_bone == "DEF-spine.006"
save("skeleton.blend")
