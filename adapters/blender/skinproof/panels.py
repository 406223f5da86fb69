"""The panels in the sidebar of the 3D view."""

import textwrap
from typing import Any

from bpy.types import Context, Panel, PropertyGroup, UILayout, UIList

from . import forms, review
from .characters import carrier_of, is_bound, why_read_only
from .check_operators import summary
from .forms import AUTOMATIC, label_of
from .panel_character import masked_meshes
from .session import session
from .settings import chosen_armature

MAIN_BIND_OPTIONS = ("method", "maxInfluences")

# In pixels at a UI scale of one: a letter's mean width, and the widths that a box's margins and an icon take.
LETTER_WIDTH = 6
MARGINS = 55
ICON_WIDTH = 20
SHORTEST_LINE = 12


def _paragraph(layout: UILayout, context: Context, text: str, icon: str = "NONE") -> None:
    """Blender's labels do not wrap."""
    width = context.region.width / context.preferences.system.ui_scale - MARGINS - (0 if icon == "NONE" else ICON_WIDTH)
    column = layout.column(align=True)
    column.scale_y = 0.8
    for index, line in enumerate(textwrap.wrap(text, max(SHORTEST_LINE, int(width / LETTER_WIDTH)))):
        column.label(text=line, icon=icon if index == 0 or icon == "NONE" else "BLANK1", translate=False)


class SKINPROOF_UL_meshes(UIList):
    def draw_item(
        self, context: Context, layout: UILayout, _data: Any, row: PropertyGroup, _icon: int, _owner: Any, _key: str
    ) -> None:
        mesh, armature = context.scene.objects.get(row.name), chosen_armature(context)
        if not mesh or mesh.type != "MESH":
            layout.label(text=row.name, icon="ERROR", translate=False)
            return
        if is_bound(mesh, armature):
            icon = "MOD_ARMATURE"
        else:
            icon = "BONE_DATA" if carrier_of(mesh, armature) else "UNLINKED"
        split = layout.split(factor=0.6)
        line = split.row(align=True)
        if why_read_only(mesh, armature):
            line.label(icon="LOCKED")
        else:
            line.prop(row, "include", text="")
        line.label(text=row.name, icon=icon, translate=False)
        shown = row.detected_type if row.type == AUTOMATIC and row.detected_type else row.type
        split.prop_menu_enum(row, "type", text=label_of(shown))


class Sidebar:
    bl_space_type = "VIEW_3D"
    bl_region_type = "UI"
    bl_category = "skinproof"


class SKINPROOF_PT_character(Sidebar, Panel):
    bl_label = "Character"

    def draw(self, context: Context) -> None:
        layout, settings = self.layout, context.scene.skinproof
        if session.run:
            box = layout.box()
            _paragraph(box, context, session.progress, "TIME")
            box.operator("skinproof.cancel", icon="CANCEL")
        if session.error:
            box = layout.box()
            box.alert = True
            _paragraph(box, context, session.error, "ERROR")
        column = layout.column()
        column.enabled = session.run is None
        column.prop(settings, "armature", text="")
        column.operator("skinproof.detect", icon="VIEWZOOM")
        if settings.meshes:
            column.template_list("SKINPROOF_UL_meshes", "", settings, "meshes", settings, "active_mesh", rows=3)
            self._draw_active_mesh(context, column)
        if masked_meshes(context):
            _paragraph(layout, context, "Only the selected vertices change.", "RESTRICT_SELECT_OFF")

    @staticmethod
    def _draw_active_mesh(context: Context, layout: UILayout) -> None:
        settings, armature = context.scene.skinproof, chosen_armature(context)
        row = settings.meshes[min(settings.active_mesh, len(settings.meshes) - 1)]
        mesh = context.scene.objects.get(row.name)
        if mesh and mesh.type == "MESH":
            state = "is bound" if is_bound(mesh, armature) else "is not bound"
            _paragraph(layout, context, f"{mesh.name} {state}. {why_read_only(mesh, armature)}")


class SKINPROOF_PT_results(Sidebar, Panel):
    bl_label = "Last Result"
    bl_parent_id = "SKINPROOF_PT_character"

    @classmethod
    def poll(cls, context: Context) -> bool:
        return bool(session.notes or any(row.status for row in context.scene.skinproof.meshes))

    def draw(self, context: Context) -> None:
        column = self.layout.column(align=True)
        for row in context.scene.skinproof.meshes:
            if row.status:
                _paragraph(column, context, f"{row.name}: {row.status}")
        for note in session.notes:
            _paragraph(self.layout, context, note, "INFO")


class SKINPROOF_PT_bind(Sidebar, Panel):
    bl_label = "Bind"

    def draw(self, _context: Context) -> None:
        forms.draw(self.layout, "bind", only=MAIN_BIND_OPTIONS)
        split = self.layout.split(factor=0.65, align=True)
        split.operator("skinproof.bind", icon="MOD_ARMATURE")
        split.operator("skinproof.unbind")


class SKINPROOF_PT_bind_options(Sidebar, Panel):
    bl_label = "Options"
    bl_parent_id = "SKINPROOF_PT_bind"
    bl_options = {"DEFAULT_CLOSED"}

    def draw(self, _context: Context) -> None:
        forms.draw(self.layout, "bind", without=MAIN_BIND_OPTIONS)


class SKINPROOF_PT_check(Sidebar, Panel):
    bl_label = "Check"

    def draw(self, context: Context) -> None:
        layout = self.layout
        layout.operator("skinproof.check", icon="CHECKMARK")
        if review.find_stand_in():
            layout.operator("skinproof.leave_finding", icon="LOOP_BACK")
        if session.findings is None:
            return
        _paragraph(layout, context, summary() + (". The weights may have changed since." if session.is_stale else ""))
        column = layout.column(align=True)
        for index, finding in enumerate(session.findings):
            self._draw_finding(context, column, index, finding)
        if any(finding["fixable"] for finding in session.findings):
            row = layout.split(factor=0.4)
            row.operator("skinproof.fix", text="Fix All").index = -1
            row.prop(context.scene.skinproof, "fix_warnings")

    @staticmethod
    def _draw_finding(context: Context, layout: UILayout, index: int, finding: dict[str, Any]) -> None:
        icon = "CHECKMARK" if "accepted" in finding else "CANCEL" if finding["severity"] == "error" else "ERROR"
        title = f"{label_of(finding['code'])}: {next(iter(finding['bones']), finding['mesh'])}"
        is_open = index == session.opened
        split = layout.split(factor=0.84, align=True)
        split.operator("skinproof.show_finding", text=title, icon=icon, depress=is_open, translate=False).index = index
        button = split.row(align=True)
        button.enabled = finding["fixable"]
        button.operator("skinproof.fix").index = index
        if is_open:
            box = layout.box()
            accepted = f"Accepted: {finding['accepted']}" if "accepted" in finding else ""
            where = f"On {finding['mesh']}, in the pose {finding['pose']}." if finding["mesh"] else ""
            for text in (finding["message"], where, finding["cause"], finding["remedy"], accepted):
                if text:
                    _paragraph(box, context, text)


class SKINPROOF_PT_tools(Sidebar, Panel):
    bl_label = "Tools"

    def draw(self, _context: Context) -> None:
        row = self.layout.row(align=True)
        row.operator("skinproof.weights", text="Cleanup").tool = "cleanup"
        row.operator("skinproof.weights", text="Mirror").tool = "mirror"
        row.operator("skinproof.fingers")
        forms.draw(self.layout, "mirror", only=["direction"])
        self.layout.operator("skinproof.transfer", icon="MOD_DATA_TRANSFER")


class SKINPROOF_PT_transfer_options(Sidebar, Panel):
    bl_label = "Transfer Options"
    bl_parent_id = "SKINPROOF_PT_tools"
    bl_options = {"DEFAULT_CLOSED"}

    def draw(self, _context: Context) -> None:
        forms.draw(self.layout, "transfer")


class SKINPROOF_PT_all_tools(Sidebar, Panel):
    bl_label = "All Tools"
    bl_parent_id = "SKINPROOF_PT_tools"
    bl_options = {"DEFAULT_CLOSED"}

    def draw(self, context: Context) -> None:
        settings = context.scene.skinproof
        self.layout.prop(settings, "tool", text="")
        forms.draw(self.layout, settings.tool, armature=chosen_armature(context))
        self.layout.operator("skinproof.weights", text=label_of(settings.tool)).tool = settings.tool


class SKINPROOF_PT_skeleton(Sidebar, Panel):
    bl_label = "Skeleton"
    bl_options = {"DEFAULT_CLOSED"}

    def draw(self, context: Context) -> None:
        layout, armature = self.layout, chosen_armature(context)
        if not armature:
            forms.draw(layout, "skeleton")
            layout.operator("skinproof.guess_markers", icon="EMPTY_AXIS")
            layout.operator("skinproof.build_skeleton", icon="ARMATURE_DATA")
            return
        layout.operator("skinproof.generate_controls", icon="CON_KINEMATIC")
        layout.separator()
        forms.draw(layout, "helpers")
        layout.operator("skinproof.helpers", icon="CON_ROTLIKE")
        layout.separator()
        layout.prop_search(context.scene.skinproof, "attach_bone", armature.data, "bones")
        layout.operator("skinproof.attach", icon="BONE_DATA")


CLASSES = [
    SKINPROOF_UL_meshes,
    SKINPROOF_PT_character,
    SKINPROOF_PT_results,
    SKINPROOF_PT_bind,
    SKINPROOF_PT_bind_options,
    SKINPROOF_PT_check,
    SKINPROOF_PT_tools,
    SKINPROOF_PT_transfer_options,
    SKINPROOF_PT_all_tools,
    SKINPROOF_PT_skeleton,
]
