"""Runs inside Blender: binds welded meshes to given bones with Automatic Weights, and times that operator alone.

The last argument is a JSON file that lists jobs: {"mesh", "result", "bones": [[head, tail], ...]}.
"""
import json
import sys
import time

import bpy
import numpy


def add_object(name, data):
    thing = bpy.data.objects.new(name, data)
    bpy.context.collection.objects.link(thing)
    thing.select_set(True)
    return thing


def bind(job):
    bpy.ops.wm.read_factory_settings(use_empty=True)
    points = numpy.fromfile(job["mesh"] + ".points", dtype="<f8").reshape(-1, 3)
    triangles = numpy.fromfile(job["mesh"] + ".triangles", dtype="<u4").reshape(-1, 3)
    mesh = bpy.data.meshes.new("skin")
    mesh.from_pydata(points.tolist(), [], triangles.tolist())
    mesh.update()

    armature = add_object("rig", bpy.data.armatures.new("rig"))
    bpy.context.view_layer.objects.active = armature
    bpy.ops.object.mode_set(mode="EDIT")
    for index, (head, tail) in enumerate(job["bones"]):
        bone = armature.data.edit_bones.new(str(index))
        bone.head, bone.tail = head, tail
    bpy.ops.object.mode_set(mode="OBJECT")
    skin = add_object("skin", mesh)

    started = time.perf_counter()
    bpy.ops.object.parent_set(type="ARMATURE_AUTO")
    seconds = time.perf_counter() - started

    bones = [int(group.name) for group in skin.vertex_groups]
    weights = [[[bones[entry.group], entry.weight] for entry in vertex.groups] for vertex in mesh.vertices]
    with open(job["result"], "w") as result:
        json.dump({"seconds": seconds, "weights": weights}, result)


with open(sys.argv[-1]) as jobs:
    for job in json.load(jobs):
        bind(job)
