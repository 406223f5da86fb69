"""Installs the zip of an installed package, and binds a cube with the command that came with it."""

import os
import sys

import bpy

sys.path.insert(0, os.path.dirname(__file__))
from support import assert_bound, install_addon, named  # noqa: E402

install_addon()
from skinproof.command import locate  # noqa: E402

assert os.path.samefile(locate()[1], "node_modules/skinproof/dist/cli.js")
bpy.ops.object.armature_add(location=(0, 0, -0.5))
bpy.ops.skinproof.bind()
assert_bound(named("Cube"), named("Armature"))
