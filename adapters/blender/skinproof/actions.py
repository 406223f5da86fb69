"""Samples an armature's actions through its constraints. It changes the pose, so only the command line uses it."""

import math
from typing import Any

import bpy
import numpy
from bpy.types import Action, Object, Scene
from mathutils import Matrix

from .packed import by_columns, gather, pack

# The moments at which the check looks at a clip, so that it never has to interpolate.
SAMPLES_A_SECOND = 8
MOST_SAMPLES = 16
MOST_EVALUATIONS = 8


def _curves_of(action: Action) -> list[Any]:
    # From Blender 4.4 an action keeps its curves in layers.
    strips = [strip for layer in getattr(action, "layers", []) for strip in layer.strips]
    bags = [bag for strip in strips for bag in strip.channelbags] or [action]
    return [curve for bag in bags for curve in getattr(bag, "fcurves", [])]


def _moves(action: Action, armature: Object) -> bool:
    """Whether most of the bones that an action keys are this armature's."""
    prefixes = {bone.path_from_id() for bone in armature.pose.bones}
    paths = [curve.data_path for curve in _curves_of(action) if curve.data_path.startswith("pose.bones[")]
    keyed = {path[: path.find('"]') + 2] for path in paths}
    return 2 * len(keyed & prefixes) > len(keyed)


def _go_to(scene: Scene, armature: Object, frame: float) -> None:
    """A rig with a dependency cycle lags behind, so a frame is evaluated until its pose holds still."""
    last = None
    for _ in range(MOST_EVALUATIONS):
        scene.frame_set(math.floor(frame), subframe=frame - math.floor(frame))
        pose = gather(armature.pose.bones, "matrix", "f4", 16)
        if last is not None and numpy.allclose(pose, last, atol=1e-4):
            return
        last = pose


def _sample(scene: Scene, armature: Object, action: Action) -> dict[str, Any]:
    for bone in armature.pose.bones:
        bone.matrix_basis = Matrix.Identity(4)
    animation = armature.animation_data
    animation.action = action
    if hasattr(animation, "action_slot") and not animation.action_slot:
        animation.action_slot = next(iter(animation.action_suitable_slots), None)
    first, last = action.frame_range
    rate = scene.render.fps / scene.render.fps_base
    steps = min(MOST_SAMPLES - 1, math.ceil((last - first) / rate * SAMPLES_A_SECOND))
    frames = [first + (last - first) * step / max(steps, 1) for step in range(steps + 1)]
    matrices: list[float] = []
    for frame in frames:
        _go_to(scene, armature, frame)
        for bone in armature.data.bones:
            place, turn, _ = armature.pose.bones[bone.name].matrix.decompose()
            matrices += by_columns(Matrix.LocRotScale(place, turn, None), bone.name)
    times = [(frame - first) / rate for frame in frames]
    return {"name": action.name, "times": times, "matrices": pack(matrices, "f4")}


def sample_all(scene: Scene, armature: Object) -> list[dict[str, Any]]:
    """Each action that is for this armature, played alone from the rest pose."""
    own = [action for action in bpy.data.actions if _moves(action, armature)]
    if not own:
        return []
    # Blender evaluates only what is shown: the armature must be, and the meshes would cost time.
    for item in scene.objects:
        if item.type == "MESH":
            item.hide_viewport = True
    if armature.name not in scene.collection.objects:
        scene.collection.objects.link(armature)
    armature.hide_viewport = False
    armature.data.pose_position = "POSE"
    animation = armature.animation_data or armature.animation_data_create()
    animation.use_tweak_mode = False
    animation.use_nla = False
    return [_sample(scene, armature, action) for action in own]
