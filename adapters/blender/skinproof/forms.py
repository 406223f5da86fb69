"""The command's own tables of options, as Blender's properties."""

import re
from collections.abc import Collection
from typing import Any, Optional

import bpy
from bpy.props import BoolProperty, EnumProperty, FloatProperty, IntProperty, StringProperty
from bpy.types import Object, PropertyGroup, UILayout

from .installation import INSTALLATION

Spec = dict[str, Any]
SPECS: dict[str, dict[str, Spec]] = INSTALLATION["forms"]
AUTOMATIC = "auto"


def label_of(key: str) -> str:
    """"maxInfluences" is "Max Influences", and "smart-smooth" is "Smart Smooth"."""
    return re.sub("([A-Z])", r" \1", key).replace("-", " ").title()


def _is_three_way(spec: Spec) -> bool:
    """A switch that may be on without being asked for."""
    return spec.get("kind") == "switch" and "default" in spec["about"]


def _property(key: str, spec: Spec) -> Any:
    about = spec["about"][0].upper() + spec["about"][1:]
    shared = {"name": label_of(key), "description": about, "options": set()}
    if "min" in spec:
        kind = IntProperty if spec.get("whole") else FloatProperty
        if "initial" in spec:
            return kind(**shared, min=spec["min"], max=spec["max"], default=spec["initial"])
        return kind(**{**shared, "description": f"{about}. 0 leaves it to skinproof"}, min=0, max=spec["max"])
    if "choices" in spec or _is_three_way(spec):
        choices = spec.get("choices", ["on", "off"])
        choices = choices if "initial" in spec or AUTOMATIC in choices else [AUTOMATIC, *choices]
        items = [(choice, label_of(choice), "") for choice in choices]
        return EnumProperty(**shared, items=items, default=spec.get("initial", AUTOMATIC))
    return BoolProperty(**shared) if spec["kind"] == "switch" else StringProperty(**shared)


def attribute_of(form: str) -> str:
    """The name under which the scene's settings hold a form."""
    return f"{form.replace('-', '_')}_options"


FORMS = {
    attribute_of(form): type(
        f"SKINPROOF_{attribute_of(form)}",
        (PropertyGroup,),
        {"__annotations__": {key: _property(key, spec) for key, spec in specs.items()}},
    )
    for form, specs in SPECS.items()
}


def _group_of(form: str) -> PropertyGroup:
    return getattr(bpy.context.scene.skinproof, attribute_of(form))


def options_of(form: str) -> dict[str, Any]:
    """The options that differ from their defaults. The others are left to the command and its config."""
    group = _group_of(form)
    options = {}
    for key, spec in SPECS[form].items():
        value = getattr(group, key)
        if value == group.bl_rna.properties[key].default:
            continue
        if _is_three_way(spec):
            value = value == "on"
        elif spec.get("kind") == "names":
            value = [name.strip() for name in value.split(",") if name.strip()]
        elif isinstance(value, float):
            # Blender holds 32 bits, which may lie just past a limit.
            value = float(f"{value:.6g}")
        options[key] = value
    return options


def draw(
    layout: UILayout,
    form: str,
    only: Optional[Collection[str]] = None,
    without: Collection[str] = (),
    armature: Optional[Object] = None,
) -> None:
    column = layout.column()
    column.use_property_split = True
    for key in SPECS[form]:
        if key in without or (only is not None and key not in only):
            continue
        if key == "bone" and armature:
            column.prop_search(_group_of(form), key, armature.data, "bones")
        else:
            column.prop(_group_of(form), key)
