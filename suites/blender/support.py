"""What the tests in Blender share. Each test is a script that Blender runs with a folder and some paths."""

import json
import os
import sys
from typing import Any, Callable, Optional

import bpy
import numpy
from bpy.types import Object
from mathutils import Euler, Matrix, Vector

ARGUMENTS = sys.argv[sys.argv.index("--") + 1:]
Weights = list[dict[str, float]]


def install_addon() -> None:
    bpy.ops.preferences.addon_install(filepath=os.path.abspath("skinproof-blender.zip"))
    bpy.ops.preferences.addon_enable(module="skinproof")


def open_file(path: str) -> None:
    try:
        bpy.ops.wm.open_mainfile(filepath=path, use_scripts=False)
    except RuntimeError as error:
        assert "Engine" in str(error), error


def save(name: str) -> None:
    bpy.ops.wm.save_as_mainfile(filepath=os.path.abspath(name), copy=True)


def named(name: str) -> Object:
    return bpy.data.objects[name]


def add(name: str, data: Any) -> Object:
    item = bpy.data.objects.new(name, data)
    bpy.context.scene.collection.objects.link(item)
    return item


def select(*items: Object) -> None:
    """Selects the objects, and makes the last one active."""
    bpy.context.view_layer.update()
    for item in bpy.context.view_layer.objects:
        item.select_set(item in items)
    bpy.context.view_layer.objects.active = items[-1] if items else None


def build_sample() -> list[Object]:
    """The meshes of sample.json in an empty scene. They stand upright by transforms that are not applied."""
    for item in list(bpy.data.objects):
        bpy.data.objects.remove(item)
    with open("sample.json") as file:
        given = json.load(file)
    world = Matrix.LocRotScale((0.3, 0.1, 0.2), Euler((0.4, 0.2, 1)), (0.5, -0.5, 2))
    meshes = []
    for each in given:
        points = [world.inverted() @ Vector((x, -z, y)) for x, y, z in numpy.reshape(each["positions"], (-1, 3))]
        data = bpy.data.meshes.new(each["name"])
        data.from_pydata(points, [], numpy.reshape(each["triangles"], (-1, 3))[:, ::-1].tolist())
        meshes.append(add(each["name"], data))
        meshes[-1].matrix_world = world
    bpy.context.view_layer.update()
    return meshes


def weights_of(mesh: Object) -> Weights:
    names = mesh.vertex_groups.keys()
    return [{names[entry.group]: entry.weight for entry in vertex.groups} for vertex in mesh.data.vertices]


def posed_points(mesh: Object) -> Any:
    """The vertices in the world, after the modifiers."""
    evaluated = mesh.evaluated_get(bpy.context.evaluated_depsgraph_get())
    return numpy.array([mesh.matrix_world @ vertex.co for vertex in evaluated.data.vertices])


def seed_fault(mesh: Object, near: str, group: str, count: int) -> list[int]:
    """Gives the vertices that are nearest to the head of the bone `near` wholly to a group, and lists them."""
    armature = mesh.find_armature()
    spot = armature.matrix_world @ armature.data.bones[near].head_local
    distances = [(mesh.matrix_world @ vertex.co - spot).length for vertex in mesh.data.vertices]
    # By a radius, so that the copies of a vertex on a seam stay together.
    radius = sorted(distances)[count - 1]
    patch = [index for index, distance in enumerate(distances) if distance <= radius]
    for each in mesh.vertex_groups:
        if each.name in armature.data.bones:
            each.remove(patch)
    mesh.vertex_groups[group].add(patch, 1, "REPLACE")
    return patch


def _plain(value: Any) -> Any:
    if isinstance(value, (bpy.types.bpy_struct, set)):
        return getattr(value, "name", None) if not isinstance(value, set) else sorted(value)
    return value if value is None or isinstance(value, (str, int, float)) else [_plain(each) for each in value]


def _settings(struct: Any) -> dict[str, Any]:
    keys = [each.identifier for each in struct.bl_rna.properties if not each.is_readonly]
    return {key: _plain(getattr(struct, key)) for key in keys}


def all_but_weights() -> dict[str, Any]:
    """What a bind must leave as it is."""
    state: dict[str, Any] = {
        "actions": {
            each.name: [(curve.data_path, [tuple(key.co) for key in curve.keyframe_points]) for curve in each.fcurves]
            for each in bpy.data.actions
        },
        "mode": bpy.context.mode,
        "armatures": sorted(bpy.data.armatures.keys()),
    }
    for item in bpy.context.scene.objects:
        own = state[item.name] = {
            "placement": _plain([item.matrix_basis, item.parent, item.parent_bone, item.hide_get()]),
            "modifiers": [_settings(each) for each in item.modifiers],
            "action": _plain(item.animation_data and item.animation_data.action),
        }
        if item.type == "MESH":
            keys = item.data.shape_keys.key_blocks if item.data.shape_keys else []
            own["polygons"] = [tuple(polygon.vertices) for polygon in item.data.polygons]
            own["points"] = [tuple(vertex.co) for vertex in item.data.vertices]
            own["shape keys"] = [(key.name, key.value, [tuple(point.co) for point in key.data]) for key in keys]
        if item.type == "ARMATURE":
            own["bones"] = [
                (bone.name, _plain([bone.matrix_basis, bone.bone.matrix_local]), list(map(_settings, bone.constraints)))
                for bone in item.pose.bones
            ]
    return state


def assert_same(before: dict[str, Any], after: dict[str, Any]) -> None:
    assert before == after, [key for key in {*before, *after} if before.get(key) != after.get(key)]


def masks_of(mesh: Object, armature: Optional[Object]) -> Weights:
    """The weights in groups that are no deform bones."""
    deforming = {bone.name for bone in armature.data.bones if bone.use_deform} if armature else set()
    return [{name: row[name] for name in row.keys() - deforming} for row in weights_of(mesh)]


def assert_bound(mesh: Object, armature: Object, masks: Optional[Weights] = None) -> None:
    """Each vertex has weights on deform bones that sum to one, and in other groups only the given masks."""
    others = masks_of(mesh, armature)
    assert others == (masks or [{}] * len(others))
    for row, other in zip(weights_of(mesh), others):
        assert abs(sum(row.values()) - sum(other.values()) - 1) < 1e-4, row


def assert_control_moves_hand(mesh: Object, armature: Object, control: str, hand: str) -> None:
    """Moving the IK control toward the chest takes the skin of the hand along, and leaves the lowest skin."""
    bone = armature.pose.bones[control]
    before = posed_points(mesh)
    palm = armature.matrix_world @ armature.pose.bones[hand].tail
    of_hand = numpy.linalg.norm(before - numpy.array(palm), axis=1).argsort()[:10]
    step = armature.matrix_world.to_quaternion() @ Vector((-0.06, -0.06, 0)) * float(numpy.ptp(before[:, 2]))
    basis = bone.matrix_basis.copy()
    bone.matrix = Matrix.Translation(armature.matrix_world.inverted().to_3x3() @ step) @ bone.matrix
    # A rig with a dependency cycle takes a few evaluations to follow.
    for _ in range(8):
        armature.update_tag()
        bpy.context.view_layer.update()
    moved = posed_points(mesh) - before
    assert numpy.linalg.norm(moved[of_hand].mean(axis=0) - numpy.array(step)) < 0.35 * step.length
    assert numpy.linalg.norm(moved[before[:, 2].argmin()]) < 0.01 * step.length
    bone.matrix_basis = basis


def error_of(operator: Callable[[], Any]) -> str:
    try:
        operator()
    except RuntimeError as error:
        assert "Traceback" not in str(error), error
        return str(error)
    raise AssertionError("It reported no error.")


def write_weights(name: str, meshes: list[Object]) -> None:
    with open(name, "w") as file:
        json.dump({mesh.name: weights_of(mesh) for mesh in meshes}, file)
