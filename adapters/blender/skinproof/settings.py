"""The add-on's preferences, and the settings that it keeps in a scene."""

from typing import Optional

from bpy.props import BoolProperty, CollectionProperty, EnumProperty, IntProperty, PointerProperty, StringProperty
from bpy.types import AddonPreferences, Context, Object, PropertyGroup

from . import command
from .errors import UserError
from .forms import AUTOMATIC, FORMS, label_of
from .installation import INSTALLATION

# Blender reads a class's properties from its annotations. They are given as tables, since they are values, not types.


class SkinproofPreferences(AddonPreferences):
    bl_idname = __package__
    __annotations__ = {
        "node": StringProperty(name="Node.js", description="The node program, if it is not found", subtype="FILE_PATH"),
        "command": StringProperty(
            name="skinproof", description="The command, or its dist/cli.js, if it is not found", subtype="FILE_PATH"
        ),
    }

    def draw(self, _context: Context) -> None:
        self.layout.prop(self, "node")
        self.layout.prop(self, "command")
        try:
            self.layout.label(text=" ".join(command.locate()), icon="CHECKMARK")
        except UserError as error:
            self.layout.label(text=str(error), icon="ERROR")


class SkinproofMeshRow(PropertyGroup):
    """A mesh of the list. Its name is the object's, so that the list keeps no deleted object alive."""

    __annotations__ = {
        "include": BoolProperty(name="Include", description="Bind this mesh and edit its weights", default=True),
        "type": EnumProperty(
            name="Type",
            description="What the mesh is bound as",
            items=[(name, label_of(name), "") for name in [AUTOMATIC, *INSTALLATION["meshTypes"]]],
        ),
        "detected_type": StringProperty(),
        "status": StringProperty(),
    }


def _is_armature(_settings: PropertyGroup, item: Object) -> bool:
    return bool(item.type == "ARMATURE")


class SkinproofSettings(PropertyGroup):
    __annotations__ = {
        "armature": PointerProperty(name="Armature", type=Object, poll=_is_armature),
        "meshes": CollectionProperty(type=SkinproofMeshRow),
        "active_mesh": IntProperty(name="Mesh"),
        "tool": EnumProperty(
            name="Tool",
            items=[(name, label_of(name), about.capitalize()) for name, about in INSTALLATION["tools"].items()],
            default="smooth",
        ),
        "fix_warnings": BoolProperty(name="Warnings Too", description="Fix All also mends warnings, not only errors"),
        "attach_bone": StringProperty(name="Bone", description="The bone to attach to. Empty takes the nearest"),
        **{attribute: PointerProperty(type=form) for attribute, form in FORMS.items()},
    }


def chosen_armature(context: Context) -> Optional[Object]:
    """The panel's armature, unless it has been deleted from the scene."""
    armature = context.scene.skinproof.armature
    return armature if armature and context.scene.objects.get(armature.name) == armature else None


CLASSES = [SkinproofPreferences, SkinproofMeshRow, SkinproofSettings]
