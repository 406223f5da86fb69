"""Imports each glTF file and exports it again. The arguments are pairs of an input and an output."""

import sys

import bpy
import numpy

# Blender 3.4's importer uses this name, which newer versions of numpy have dropped.
numpy.bool = bool

paths = sys.argv[sys.argv.index("--") + 1 :]
for source, target in zip(paths[::2], paths[1::2]):
    bpy.ops.wm.read_factory_settings(use_empty=True)
    bpy.ops.import_scene.gltf(filepath=source)
    bpy.ops.export_scene.gltf(filepath=target, export_all_influences=True)
