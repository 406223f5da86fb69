"""The operators that lead from a bare mesh to a skeleton and a control rig."""

import bpy
from bpy.types import Context, Object, Operator

from . import markers, parenting, review, rigify
from .characters import activate, armature_of, carrier_of, deform_groups, deformer_of, selected_objects, set_mode
from .errors import UserError
from .forms import options_of
from .job_operator import JobOperator, Steps
from .panel_character import Character
from .session import session
from .settings import chosen_armature
from .snapshot import rest_matrix


def _bare_character() -> Character:
    """The included meshes of a character that has no armature yet."""
    set_mode(bpy.context, "OBJECT")
    character = Character.of(bpy.context)
    if character.armature:
        raise UserError(f'The character has the armature "{character.armature.name}" already. Delete it to build anew.')
    character.changeable(character.meshes)
    rows = bpy.context.scene.skinproof.meshes
    return Character(None, [mesh for mesh in character.meshes if rows[mesh.name].include])


class GuessMarkers(JobOperator):
    """Put empties on the landmarks that the skeleton is built from. Move those that are wrong"""

    bl_idname = "skinproof.guess_markers"
    bl_label = "Guess Markers"

    def steps(self) -> Steps:
        answer = yield _bare_character().job("markers", options=options_of("skeleton"))
        markers.place(bpy.context, answer["markers"], answer["points"])
        words = {word for path in answer["points"] for word in path.split(".")}
        if words & {"left", "L"} and not words & {"right", "R"}:
            session.notes.append("The character is symmetric, so its right side follows the markers of its left.")
        return f"Placed {len(answer['points'])} markers"


class BuildSkeleton(JobOperator):
    """Build a skeleton from the markers, or from a guess if there are none, and bind the included meshes to it"""

    bl_idname = "skinproof.build_skeleton"
    bl_label = "Build Skeleton"

    def steps(self) -> Steps:
        character = _bare_character()
        job = character.job("skeleton", options=options_of("skeleton"))
        character.accept((yield {**job, **markers.read(bpy.context)}))
        armature = character.require_armature()
        collection = markers.collection_of(bpy.context)
        if collection:
            collection.hide_viewport = True
        targets = character.changeable(character.meshes)
        character.accept((yield character.job("bind", targets, options_of("bind"))))
        for mesh in targets:
            if deformer_of(mesh) == armature:
                parenting.parent(mesh, armature)
        return f"Built {len(armature.data.bones)} bones, and bound the meshes to them"


def _hand_over(skeleton: Object, rig: Object, bound: list[Object]) -> None:
    """Moves what hangs from the skeleton to the control rig, and removes the skeleton's groups."""
    for mesh in bound:
        kept = deform_groups(mesh, rig)
        for group in deform_groups(mesh, skeleton):
            if group not in kept and not group.lock_weight:
                mesh.vertex_groups.remove(group)
    for child in [child for child in skeleton.children if not child.library]:
        rest, carrier = rest_matrix(child, skeleton).copy(), carrier_of(child, skeleton)
        if carrier:
            middle = skeleton.matrix_world @ carrier.head_local.lerp(carrier.tail_local, 0.5)
            parenting.attach(child, rig, parenting.nearest_bone(rig, middle), rest)
        elif child.type != "MESH" or deformer_of(child) != skeleton:
            child.parent, child.parent_type = rig, "OBJECT"
            child.matrix_parent_inverse = rig.matrix_world.inverted_safe() @ rest @ child.matrix_basis.inverted_safe()
    for mesh in bound:
        parenting.parent(mesh, rig)


class GenerateControls(JobOperator):
    """Fit a Rigify metarig to the skeleton, generate its control rig with IK and FK, and bind to that"""

    bl_idname = "skinproof.generate_controls"
    bl_label = "Generate Rigify Controls"

    def steps(self) -> Steps:
        review.leave(bpy.context)
        set_mode(bpy.context, "OBJECT")
        character = Character.of(bpy.context)
        skeleton = character.require_armature()
        if rigify.is_generated(skeleton):
            raise UserError(f'"{skeleton.name}" is a Rigify rig already. Edit its metarig, and generate from there.')
        targets = character.changeable(character.meshes)
        rigify.enable()
        answer = yield character.job("metarig")
        metarig = rigify.fit_metarig(bpy.context, answer["places"])
        rig = rigify.generate(bpy.context, metarig)
        metarig.hide_set(True)

        # What hangs from a bone takes no part in the bind, and is handed over afterwards.
        controlled = Character(rig, [mesh for mesh in character.meshes if mesh in targets or deformer_of(mesh)])
        controlled.accept((yield controlled.job("bind", targets, options_of("bind"))))
        _hand_over(skeleton, rig, [mesh for mesh in targets if deformer_of(mesh) == rig])
        left = [mesh.name for mesh in character.meshes if deformer_of(mesh) == skeleton]
        if left:
            session.notes.append(f'Still bound to "{skeleton.name}": {", ".join(left)}.')
        else:
            skeleton.hide_set(True)
        session.clear_findings()
        activate(bpy.context, rig)
        return f'Generated "{rig.name}" from "{metarig.name}", and bound the meshes to it'


class AddHelpers(JobOperator):
    """Add bones that keep volume where joints collapse, weight them, and drive them and imported ones by constraints"""

    bl_idname = "skinproof.helpers"
    bl_label = "Add Helper Joints"

    def steps(self) -> Steps:
        review.leave(bpy.context)
        character = Character.of(bpy.context)
        character.require_armature()
        answer = yield character.job("helpers", character.changeable(character.meshes), options_of("helpers"))
        character.accept(answer)
        return f"Bones added: {len(answer['patch']['bones'])}. Constraints: {len(answer['patch']['constraints'])}"


class Attach(Operator):
    """Hang the selected objects from a bone: hair made of curves, props, and whatever else takes no weights"""

    bl_idname = "skinproof.attach"
    bl_label = "Attach Selected"
    bl_options = {"UNDO"}

    @classmethod
    def poll(cls, context: Context) -> bool:
        return session.run is None and chosen_armature(context) is not None

    def execute(self, context: Context) -> set[str]:
        try:
            self.report({"INFO"}, self._attach(context, chosen_armature(context)))
        except UserError as error:
            self.report({"ERROR"}, str(error))
            return {"CANCELLED"}
        return {"FINISHED"}

    @staticmethod
    def _attach(context: Context, armature: Object) -> str:
        name = context.scene.skinproof.attach_bone
        if not armature.data.bones or (name and name not in armature.data.bones):
            raise UserError(f'"{armature.name}" has no bone "{name}". Choose one from the list.')
        items = [
            item
            for item in selected_objects(context)
            if item != armature
            and armature not in item.children_recursive
            and not item.library
            and not (item.type == "MESH" and deformer_of(item) and deform_groups(item, deformer_of(item)))
        ]
        if not items:
            raise UserError("Select the objects to attach. A mesh that is bound, or a linked object, cannot be.")
        context.view_layer.update()
        rests = [rest_matrix(item, armature_of(item.parent)).copy() for item in items]
        for item, rest in zip(items, rests):
            bone = armature.data.bones.get(name) or parenting.nearest_bone(armature, parenting.centre_of(item, rest))
            parenting.attach(item, armature, bone, rest)
        return ", ".join(f"{item.name} hangs from {item.parent_bone}" for item in items)


CLASSES = [GuessMarkers, BuildSkeleton, GenerateControls, AddHelpers, Attach]
