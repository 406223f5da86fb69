"""Drives the panel in a window: progress, Esc, undo and a finding. Given a path, it writes a screenshot there."""

import os
import sys
import traceback
from collections.abc import Iterator
from typing import Any

import bpy
import numpy
from mathutils import Euler

sys.path.insert(0, os.path.dirname(__file__))
from support import ARGUMENTS, install_addon, named, posed_points, select, weights_of  # noqa: E402

install_addon()
from skinproof import panels  # noqa: E402
from skinproof.session import session  # noqa: E402

run = bpy.ops.skinproof


def window() -> Any:
    return bpy.context.window_manager.windows[0]


def view() -> Any:
    return next(area for area in window().screen.areas if area.type == "VIEW_3D")


def in_view() -> Any:
    region = next(region for region in view().regions if region.type == "WINDOW")
    return bpy.context.temp_override(window=window(), area=view(), region=region)


def press(operator: Any, **properties: Any) -> set[str]:
    with in_view():
        return operator("INVOKE_DEFAULT", True, **properties)


def until_idle() -> Iterator[None]:
    while session.run:
        yield


def open_sidebar() -> Iterator[None]:
    # This closes the notice that the scripts of the file are off.
    window().event_simulate("ESC", "PRESS")
    yield
    middle = {"x": view().x + view().width // 2, "y": view().y + view().height // 2}
    window().event_simulate("MOUSEMOVE", "NOTHING", **middle)
    yield
    window().event_simulate("SPACE", "PRESS", ctrl=True, **middle)
    yield
    view().spaces.active.show_region_ui = True
    view().spaces.active.show_region_toolbar = False
    yield
    sidebar = next(region for region in view().regions if region.type == "UI")
    place = {"x": sidebar.x + sidebar.width - 8, "y": sidebar.y + sidebar.height - 30}
    window().event_simulate("MOUSEMOVE", "NOTHING", **place)
    yield
    # The add-on's tab is the last, which is one before the first.
    window().event_simulate("WHEELUPMOUSE", "PRESS", ctrl=True, **place)
    window().event_simulate("MOUSEMOVE", "NOTHING", x=10, y=100)
    yield


def steps() -> Iterator[None]:
    yield from open_sidebar()
    select(named("Body"))
    press(run.detect)
    yield from until_idle()
    rows = bpy.context.scene.skinproof.meshes
    assert [row.detected_type for row in rows] == ["body", "eyes", "rigid", "clothing"]

    before = weights_of(named("Body"))
    assert press(run.bind) == {"RUNNING_MODAL"}
    while "starting" in session.progress:
        yield
    assert session.run and session.progress.startswith("Bind: ")
    window().event_simulate("ESC", "PRESS")
    yield from until_idle()
    assert weights_of(named("Body")) == before

    press(run.bind)
    yield from until_idle()
    assert weights_of(named("Body")) != before
    with in_view():
        bpy.ops.ed.undo()
        assert weights_of(named("Body")) == before
        bpy.ops.ed.redo()

    body = named("Body")
    spot = numpy.array(named("rig").data.bones["DEF-forearm.L.001"].head_local)
    with in_view():
        rest = numpy.array([body.matrix_world @ vertex.co for vertex in body.data.vertices])
    body.vertex_groups["DEF-spine.003"].add(numpy.linalg.norm(rest - spot, axis=1).argsort()[:24].tolist(), 1, "ADD")
    press(run.check)
    yield from until_idle()
    own_pose = posed_points(body)
    press(run.show_finding, index=0)
    yield
    assert body.mode == "WEIGHT_PAINT" and not numpy.allclose(posed_points(body), own_pose, atol=0.01)
    if ARGUMENTS:
        space = view().spaces.active
        space.region_3d.view_rotation = Euler((1.45, 0, 0.5)).to_quaternion()
        space.region_3d.view_location, space.region_3d.view_distance = (0.35, 0, 1.2), 2.2
        yield
        yield
        with in_view():
            bpy.ops.screen.screenshot_area(filepath=ARGUMENTS[0])

    # Every panel is drawn once, and saving gives the meshes back to the artist's rig.
    for panel in panels.CLASSES[1:]:
        bpy.utils.unregister_class(panel)
    for panel in panels.CLASSES[1:]:
        panel.bl_options = set()
        bpy.utils.register_class(panel)
    view().tag_redraw()
    yield
    with in_view():
        bpy.ops.wm.save_as_mainfile(filepath=os.path.abspath("saved.blend"))
    assert body.modifiers["Armature"].object == named("rig") and "skinproof pose" not in bpy.data.objects
    yield


def drive(work: Iterator[None]) -> Any:
    try:
        next(work)
        return 0.1
    except StopIteration:
        os._exit(0)
    except Exception:
        traceback.print_exc()
        sys.stderr.flush()
        os._exit(1)


bpy.context.preferences.view.show_splash = False
bpy.ops.wm.open_mainfile(filepath=os.path.abspath("before.blend"), load_ui=False)
WORK = steps()
bpy.app.timers.register(lambda: drive(WORK), first_interval=0.5)
