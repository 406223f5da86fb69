"""Runs inside Blender: imports a character, binds it again with Automatic Weights and exports it. Arguments: IN OUT."""
import sys

import bpy
import numpy

# Blender 3.4's importer still uses a name that newer numpy has dropped.
numpy.bool = bool

source, target = sys.argv[-2:]
bpy.ops.wm.read_factory_settings(use_empty=True)
bpy.ops.import_scene.gltf(filepath=source, merge_vertices=True)
for thing in bpy.data.objects:
    thing.select_set(thing.type in ("MESH", "ARMATURE"))
    if thing.type == "MESH":
        thing.vertex_groups.clear()
    elif thing.type == "ARMATURE":
        bpy.context.view_layer.objects.active = thing
bpy.ops.object.parent_set(type="ARMATURE_AUTO")
bpy.ops.export_scene.gltf(filepath=target)
