"""Fits Rigify's human metarig and generates its control rig, through Rigify's own operators."""

import math
from typing import Any

import addon_utils
import bpy
from bpy.types import Context, Object
from mathutils import Matrix, Vector

from . import bones
from .characters import activate, set_mode
from .errors import UserError

# A character that stands as Blender expects gets a rig with no transform. It may be this many hip heights from the
# origin, and turned by this many radians.
NEGLIGIBLE_OFFSET = 0.2
NEGLIGIBLE_TURN = 0.2


def enable() -> None:
    if not addon_utils.check("rigify")[1] and not addon_utils.enable("rigify", default_set=True):
        raise UserError("Rigify is not installed. Add it under Edit > Preferences > Add-ons.", "unavailable")


def is_generated(armature: Object) -> bool:
    return "rig_id" in armature.data


def _stance_of(places: dict[str, Any]) -> Matrix:
    """Rigify aligns its controls to the metarig's axes and origin, so those must be the character's."""
    left, right = (Vector(places[f"heel.02.{side}"]["head"]) for side in "LR")
    heel = places["heel.02.L"]
    across, up = (Vector(heel["tail"]) - left).normalized(), Vector(heel["zAxis"])
    hips = Vector(places["spine"]["head"])
    height = (hips - (left + right) / 2).dot(up)
    origin, turn = hips - height * up, Matrix((across, up.cross(across), up)).transposed().to_quaternion()
    is_moved = origin.length > NEGLIGIBLE_OFFSET * height
    is_turned = abs(turn.w) < math.cos(NEGLIGIBLE_TURN / 2)
    return Matrix.LocRotScale(origin if is_moved else None, turn if is_turned else None, None)


def fit_metarig(context: Context, places: dict[str, Any]) -> Object:
    """A new metarig with the bones that have a place, and without the others."""
    set_mode(context, "OBJECT")
    bpy.ops.object.armature_human_metarig_add()
    metarig = context.view_layer.objects.active
    set_mode(context, "OBJECT")
    metarig.matrix_world = _stance_of(places)
    context.view_layer.update()
    with bones.editing(context, metarig) as edit_bones:
        for name in edit_bones.keys():
            if name not in places:
                edit_bones.remove(edit_bones[name])
        for bone in edit_bones:
            bones.place(bone, metarig, places[bone.name])
    for bone in metarig.pose.bones:
        # By default a finger curls in the plane of its bones, which a straight finger does not have.
        if bone.rigify_type == "limbs.super_finger":
            bone.rigify_parameters.primary_rotation_axis = "X"
    return metarig


def generate(context: Context, metarig: Object) -> Object:
    activate(context, metarig)
    try:
        bpy.ops.pose.rigify_generate()
    except RuntimeError as error:
        raise UserError(f"Rigify could not generate the rig from the metarig. {str(error).strip()}") from error
    finally:
        set_mode(context, "OBJECT")
    rig = metarig.data.rigify_target_rig
    # Rigify leaves a new rig at the world's origin.
    rig.matrix_world = metarig.matrix_world
    context.view_layer.update()
    return rig
