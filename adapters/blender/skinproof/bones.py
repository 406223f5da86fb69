"""Makes armatures and bones."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import bpy
from bpy.types import Context, EditBone, Object
from mathutils import Vector

from .characters import activate, is_linked, selected_objects, set_mode
from .errors import UserError


def new_armature(context: Context, name: str) -> Object:
    armature = bpy.data.objects.new(name, bpy.data.armatures.new(name))
    armature.show_in_front = True
    context.scene.collection.objects.link(armature)
    context.view_layer.update()
    return armature


@contextmanager
def editing(context: Context, armature: Object) -> Iterator[Any]:
    """Gives the edit bones of an armature, and then puts back the selection and the mode."""
    if is_linked(armature):
        raise UserError(f'"{armature.name}" is linked from another file, so no bone can be added. Make it local.')
    objects = context.view_layer.objects
    if armature.name not in objects:
        raise UserError(f'"{armature.name}" is in a collection that is switched off. Switch it on.')
    active, selected = objects.active, selected_objects(context)
    mode = active.mode if active else "OBJECT"
    hidden, disabled, mirrors = armature.hide_get(), armature.hide_viewport, armature.data.use_mirror_x
    set_mode(context, "OBJECT")
    armature.hide_viewport = armature.data.use_mirror_x = False
    armature.hide_set(False)
    try:
        activate(context, armature)
        set_mode(context, "EDIT")
        if armature.mode != "EDIT":
            raise UserError(f'"{armature.name}" is in a hidden collection. Show it.')
        yield armature.data.edit_bones
    finally:
        set_mode(context, "OBJECT")
        armature.select_set(False)
        armature.hide_set(hidden)
        armature.hide_viewport, armature.data.use_mirror_x = disabled, mirrors
        for item in selected:
            item.select_set(True)
        objects.active = active
        set_mode(context, mode)


def place(bone: EditBone, armature: Object, where: dict[str, Any]) -> None:
    """Moves a bone to a head, a tail and a Z axis in the world."""
    to_armature = armature.matrix_world.inverted_safe()
    bone.head = to_armature @ Vector(where["head"])
    bone.tail = to_armature @ Vector(where["tail"])
    bone.align_roll(to_armature.to_3x3() @ Vector(where["zAxis"]))


def add(context: Context, armature: Object, bones: list[dict[str, Any]]) -> None:
    """Adds the bones of a patch."""
    with editing(context, armature) as edit_bones:
        made = {given["name"]: edit_bones.new(given["name"]) for given in bones}
        for given in bones:
            bone = made[given["name"]]
            if bone.name != given["name"]:
                for each in made.values():
                    edit_bones.remove(each)
                raise UserError(f'Blender cannot name a bone "{given["name"]}": it is taken, or too long.')
            place(bone, armature, given)
            bone.use_deform = given["deform"]
        for given in bones:
            if given["parent"] is not None:
                bone = made[given["name"]]
                bone.parent = edit_bones[given["parent"]]
                gap = (bone.head - bone.parent.tail).length
                bone.use_connect = bone.parent.name in made and gap < 1e-4 * bone.length
