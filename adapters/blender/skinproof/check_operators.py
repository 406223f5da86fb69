"""The operators that check the character, show a finding and fix it."""

from typing import Any

import bpy
from bpy.props import IntProperty
from bpy.types import Context, Operator, OperatorProperties

from . import review
from .errors import UserError
from .job_operator import JobOperator, Steps
from .panel_character import Character, masked_meshes
from .session import session
from .settings import chosen_armature


def summary() -> str:
    severities = [finding["severity"] for finding in session.findings or [] if "accepted" not in finding]
    counts = [(severities.count("error"), "error"), (severities.count("warning"), "warning"), (session.poses, "pose")]
    errors, warnings, poses = (f"{count} {word}{'' if count == 1 else 's'}" for count, word in counts)
    return f"{errors}, {warnings} in {poses}"


def _check(character: Character) -> Steps:
    armature = character.require_armature()
    answer = yield character.job("check")
    session.clear_findings()
    session.findings, session.poses = answer["findings"], answer["poses"]
    # Names and counts outlast an undo, which objects do not.
    for finding in answer["findings"]:
        finding["boneNames"] = armature.data.bones.keys()
        finding["meshes"] = {
            mesh.name: {"vertices": vertices, "vertexCount": len(mesh.data.vertices)}
            for mesh, vertices in zip(character.meshes, finding.pop("vertices"))
        }
    return summary()


def _finding_at(index: int) -> dict[str, Any]:
    if not session.findings or not 0 <= index < len(session.findings):
        raise UserError("There is no such finding. Check again.")
    return session.findings[index]


class Check(JobOperator):
    """Pose the character through the library of poses, and list what goes wrong"""

    bl_idname = "skinproof.check"
    bl_label = "Check"
    bl_options: set[str] = set()

    def steps(self) -> Steps:
        return _check(Character.of(bpy.context))


class Fix(JobOperator):
    """Mend the weights where the check finds fault, keeping only what measures better"""

    bl_idname = "skinproof.fix"
    bl_label = "Fix"
    __annotations__ = {
        "index": IntProperty(name="Finding", description="-1 for all of them", default=-1, options={"SKIP_SAVE"})
    }

    def steps(self) -> Steps:
        context = bpy.context
        only = _finding_at(self.index) if self.index >= 0 else None
        review.leave(context)
        character = Character.of(context)
        character.require_armature()
        masked = masked_meshes(context)
        options = {"warnings": context.scene.skinproof.fix_warnings}
        job = character.job("fix", character.changeable(masked or character.meshes), options, masked)
        if only:
            job["finding"] = {key: only[key] for key in ("code", "severity", "mesh", "bones")}
        if not character.accept((yield job)):
            session.notes.append("No change to the weights that may change was found to measure better.")
        # Locks, masks and mirrors may have kept some of the repair out, so what is listed is measured anew.
        return f"Left after fixing: {(yield from _check(character))}"


class ShowFinding(Operator):
    bl_idname = "skinproof.show_finding"
    bl_label = "Show Finding"
    bl_options = {"UNDO"}
    __annotations__ = {"index": IntProperty(name="Finding", min=0)}

    @classmethod
    def description(cls, _context: Context, properties: OperatorProperties) -> str:
        findings = (session.findings or [])[properties.index:]
        return str(findings[0]["message"].rstrip(".")) if findings else "Show a finding in its pose"

    @classmethod
    def poll(cls, context: Context) -> bool:
        return session.run is None and chosen_armature(context) is not None

    def execute(self, context: Context) -> set[str]:
        try:
            review.show(context, chosen_armature(context), _finding_at(self.index))
        except UserError as error:
            self.report({"ERROR"}, str(error))
            return {"CANCELLED"}
        session.opened = self.index
        return {"FINISHED"}


class LeaveFinding(Operator):
    """Go back to your own pose and action"""

    bl_idname = "skinproof.leave_finding"
    bl_label = "Back to My Pose"
    bl_options = {"UNDO"}

    @classmethod
    def poll(cls, _context: Context) -> bool:
        return session.run is None and review.find_stand_in() is not None

    def execute(self, context: Context) -> set[str]:
        review.leave(context)
        session.opened = -1
        return {"FINISHED"}


CLASSES = [Check, Fix, ShowFinding, LeaveFinding]
