"""Runs inside Blender: converts between FBX and glTF by the files' endings, with all influences. Arguments: IN OUT."""
import sys

import bpy
import numpy

# Blender 3.4's importers still use a name that newer numpy has dropped.
numpy.bool = bool

source, target = sys.argv[-2:]
bpy.ops.wm.read_factory_settings(use_empty=True)
if source.endswith(".fbx"):
    bpy.ops.import_scene.fbx(filepath=source)
    bpy.ops.export_scene.gltf(filepath=target, export_all_influences=True, export_materials="NONE")
else:
    bpy.ops.import_scene.gltf(filepath=source)
    bpy.ops.export_scene.fbx(filepath=target, add_leaf_bones=False)
