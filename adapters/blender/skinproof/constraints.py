"""The constraints that drive helper joints. Their format is in commands/blender/constraints.ts."""

import math
from typing import Any, Optional

from bpy.types import Object, PoseBone

NAME = "skinproof helper"
AXES = "xyz"


def _take_rotation(armature: Object, bone: PoseBone, source: PoseBone, weight: float) -> None:
    # An imported action has the motion baked in already, and it must not count twice.
    reset = bone.constraints.new("LIMIT_ROTATION")
    reset.name, reset.owner_space = f"{NAME} at rest", "LOCAL"
    reset.use_limit_x = reset.use_limit_y = reset.use_limit_z = True
    follow = bone.constraints.new("COPY_ROTATION")
    follow.name, follow.target, follow.subtarget, follow.influence = NAME, armature, source.name, weight
    if bone.parent == source.parent:
        follow.owner_space, follow.target_space = "LOCAL", "LOCAL_OWNER_ORIENT"
    else:
        # In a control rig the source hangs from some mechanism, so its own rotation is not the bend of the joint.
        follow.owner_space = follow.target_space = "POSE"


def _take_roll(armature: Object, bone: PoseBone, source: PoseBone, weight: float, axis: str) -> None:
    follow = bone.constraints.new("TRANSFORM")
    follow.name, follow.target, follow.subtarget = NAME, armature, source.name
    follow.owner_space, follow.target_space = "LOCAL", "LOCAL_OWNER_ORIENT"
    follow.map_from = follow.map_to = "ROTATION"
    follow.from_rotation_mode, follow.mix_mode_rot = f"SWING_TWIST_{axis.upper()}", "REPLACE"
    for end, angle in (("min", -math.pi), ("max", math.pi)):
        setattr(follow, f"from_{end}_{axis}_rot", angle)
        setattr(follow, f"to_{end}_{axis}_rot", weight * angle)


def add(armature: Object, names: list[str], constraints: list[dict[str, Any]]) -> None:
    """Makes the constraints of a patch. A bone that the artist has constrained is left to that."""
    for given in constraints:
        bone, source = (armature.pose.bones[names[given[key]]] for key in ("bone", "source"))
        if bone.constraints:
            continue
        if given["kind"] == "roll":
            _take_roll(armature, bone, source, given["weight"], AXES[given["axis"]])
        else:
            _take_rotation(armature, bone, source, given["weight"])


def describe(bone: PoseBone, places: dict[str, int]) -> Optional[dict[str, Any]]:
    """The constraint that `add` gave a bone, as it is set now."""
    follow = bone.constraints.get(NAME)
    if not follow or follow.mute or follow.type not in {"COPY_ROTATION", "TRANSFORM"} or follow.subtarget not in places:
        return None
    source = places[follow.subtarget]
    if follow.type == "COPY_ROTATION":
        return {"kind": "rotation", "source": source, "weight": follow.influence, "axis": 1}
    shares = [getattr(follow, f"to_max_{axis}_rot") / math.pi for axis in AXES]
    axis = shares.index(max(shares))
    return {"kind": "roll", "source": source, "weight": follow.influence * shares[axis], "axis": axis}
