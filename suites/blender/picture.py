"""Rigs the sample through the panel, shows a seeded fault, and writes a screenshot to the path that it is given."""

import os
import sys
from collections.abc import Iterator

import bpy
from mathutils import Euler

sys.path.insert(0, os.path.dirname(__file__))
from support import ARGUMENTS, build_sample, install_addon, named, seed_fault, select  # noqa: E402
from window import drive, finish, in_view, open_sidebar, press, view  # noqa: E402

run = bpy.ops.skinproof


def steps() -> Iterator[None]:
    select(*build_sample())
    bpy.context.scene.skinproof.bind_options.method = "heat"
    with in_view():
        run.build_skeleton()
    bpy.context.scene.skinproof.bind_options.method = "fit"
    yield from finish(run.generate_controls)
    with in_view():
        run.detect()
        seed_fault(named("Body"), "DEF-shin.L.001", "DEF-shin.R", 30)
        run.check()
    yield from open_sidebar()
    press(run.show_finding, index=0)
    space = view().spaces.active
    space.overlay.show_floor = space.overlay.show_axis_x = space.overlay.show_axis_y = False
    space.region_3d.view_rotation = Euler((1.4, 0, 0.4)).to_quaternion()
    space.region_3d.view_location, space.region_3d.view_distance = (0.4, 0.1, 0.9), 3.4
    for _ in range(4):
        yield
    with in_view():
        bpy.ops.screen.screenshot_area(filepath=ARGUMENTS[0])


install_addon()
drive(steps())
