"""The operators that detect meshes and change their weights."""

from typing import Any, Optional

import bpy
from bpy.props import EnumProperty
from bpy.types import Context, Object, OperatorProperties

from . import review
from .characters import armature_of, is_bound
from .errors import UserError
from .forms import label_of, options_of
from .installation import INSTALLATION
from .job_operator import JobOperator, Steps
from .panel_character import Character, detect, masked_meshes, selected_meshes


def _edit(character: Character, operation: str, meshes: list[Object], options: dict[str, Any], **more: Any) -> Steps:
    character.require_armature()
    masked = masked_meshes(bpy.context)
    targets = character.changeable([mesh for mesh in meshes if not masked or mesh in masked])
    answer = yield {**character.job(operation, targets, options, masked), **more}
    if not character.accept(answer):
        return "No weight was changed"
    return f"Changed {', '.join(character.meshes[change['mesh']].name for change in answer['patch']['meshes'])}"


def _edit_selected(operation: str, options: Optional[dict[str, Any]] = None, **more: Any) -> Steps:
    """Edits the character's selected meshes, or all of them if none is selected."""
    character = Character.of(bpy.context)
    selected = [mesh for mesh in selected_meshes(bpy.context) if mesh in character.meshes]
    return _edit(character, operation, selected or character.meshes, options or {}, **more)


class Detect(JobOperator):
    """List the meshes of the selected character, with the type that each is taken for"""

    bl_idname = "skinproof.detect"
    bl_label = "Detect Meshes"

    def steps(self) -> Steps:
        review.leave(bpy.context)
        detect(bpy.context)
        character = Character.of(bpy.context)
        answer = yield character.job("inspect", options={"meshTypes": {}})
        for row in bpy.context.scene.skinproof.meshes:
            row.detected_type, row.status = answer["types"].get(row.name, ""), ""
        return f"Meshes found: {len(character.meshes)}"


class Bind(JobOperator):
    """Compute the weights of the included meshes. Locked groups, and groups that are no deform bones, stay"""

    bl_idname = "skinproof.bind"
    bl_label = "Bind"

    def steps(self) -> Steps:
        character = Character.of(bpy.context)
        return _edit(character, "bind", character.meshes, options_of("bind"))


class Unbind(JobOperator):
    """Remove the unlocked groups of deform bones from the included meshes"""

    bl_idname = "skinproof.unbind"
    bl_label = "Unbind"

    def steps(self) -> Steps:
        character = Character.of(bpy.context)
        return _edit(character, "unbind", character.meshes, {})


class Tool(JobOperator):
    bl_idname = "skinproof.weights"
    bl_label = "Edit Weights"
    __annotations__ = {
        "tool": EnumProperty(
            name="Tool", items=[(name, label_of(name), "") for name in INSTALLATION["tools"]], default="cleanup"
        )
    }

    @classmethod
    def description(cls, _context: Context, properties: OperatorProperties) -> str:
        return str(INSTALLATION["tools"][properties.tool].capitalize())

    def steps(self) -> Steps:
        return _edit_selected("weights", options_of(self.tool), tool=self.tool)


class Fingers(JobOperator):
    """Solve the hands again, and leave the rest alone"""

    bl_idname = "skinproof.fingers"
    bl_label = "Fingers"

    def steps(self) -> Steps:
        return _edit_selected("fingers")


class Transfer(JobOperator):
    """Give the selected meshes the weights of the active one"""

    bl_idname = "skinproof.transfer"
    bl_label = "Transfer to Selected"

    def steps(self) -> Steps:
        context = bpy.context
        source = context.view_layer.objects.active
        targets = [mesh for mesh in selected_meshes(context) if mesh != source]
        if not source or source.type != "MESH" or not targets or not is_bound(source, armature_of(source)):
            raise UserError("Select the meshes that take the weights, and last of all the bound mesh that gives them.")
        foreign = [mesh for mesh in targets if armature_of(mesh) not in (None, armature_of(source))]
        if foreign:
            raise UserError(f'"{foreign[0].name}" belongs to another armature. Clear its modifier and its parent.')
        context.scene.skinproof.armature = armature_of(source)
        character = Character.of(context, also=targets)
        return _edit(character, "transfer", targets, {**options_of("transfer"), "from": [source.name]})


CLASSES = [Detect, Bind, Unbind, Tool, Fingers, Transfer]
