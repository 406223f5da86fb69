"""Runs inside Blender: imports FBX files and stores their vertices in some frames of their clips. Argument: JOBS.json."""
import json
import math
import sys

import bpy
import numpy

# Blender 3.4's importers still use a name that newer numpy has dropped.
numpy.bool = bool


def play(clip):
    """The importer names an action after its object and its stack."""
    for owner in [*bpy.data.objects, *bpy.data.shape_keys]:
        action = bpy.data.actions.get(f"{owner.name}|{clip}"[:63])
        if action or owner.animation_data:
            owner.animation_data_create().action = action


def posed_vertices():
    """In metres with Y up."""
    graph = bpy.context.evaluated_depsgraph_get()
    parts = []
    for each in bpy.data.objects:
        if each.type == "MESH":
            posed = each.evaluated_get(graph)
            points = numpy.empty(3 * len(posed.data.vertices))
            posed.data.vertices.foreach_get("co", points)
            matrix = numpy.array(posed.matrix_world)
            parts.append(points.reshape(-1, 3) @ matrix[:3, :3].T + matrix[:3, 3])
    return numpy.concatenate(parts)[:, [0, 2, 1]] * [1, 1, -1]


with open(sys.argv[-1]) as listing:
    jobs = json.load(listing)
for job in jobs:
    bpy.ops.wm.read_factory_settings(use_empty=True)
    bpy.ops.import_scene.fbx(filepath=job["file"], anim_offset=0, use_image_search=False)
    scene = bpy.context.scene
    standing = [(bone, bone.matrix_basis.copy()) for each in bpy.data.objects if each.pose for bone in each.pose.bones]
    for index, (clip, seconds) in enumerate(job["frames"]):
        for bone, matrix in standing:
            bone.matrix_basis = matrix
        play(clip)
        fraction, frame = math.modf(seconds * scene.render.fps / scene.render.fps_base)
        scene.frame_set(int(frame), subframe=fraction)
        numpy.ascontiguousarray(posed_vertices()).tofile(f"{job['file']}.{index}")
    found = {
        "shapes": sum(len(keys.key_blocks) - 1 for keys in bpy.data.shape_keys),
        "images": len({image.filepath for image in bpy.data.images if image.packed_file and image.size[0] > 0}),
    }
    with open(f"{job['file']}.json", "w") as result:
        json.dump(found, result)
