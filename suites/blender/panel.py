"""Drives the panel of skeleton.blend in a window: progress, Esc, undo, a finding, and the drawing of every part."""

import os
import sys
from collections.abc import Iterator
from typing import Any

import bpy
import numpy

sys.path.insert(0, os.path.dirname(__file__))
from support import install_addon, named, posed_points, seed_fault, select, weights_of  # noqa: E402
from window import drive, finish, in_view, open_sidebar, press, send, view  # noqa: E402

install_addon()
from skinproof import panels  # noqa: E402
from skinproof.session import session  # noqa: E402

run = bpy.ops.skinproof
PANELS = [each for each in panels.CLASSES if issubclass(each, bpy.types.Panel)]
drawn = set()


def record_drawing(panel: Any) -> None:
    """Opens a panel, and notes when it is drawn."""
    draw = panel.draw

    def noting(self: Any, context: Any) -> None:
        draw(self, context)
        drawn.add(panel)

    panel.draw, panel.bl_options = noting, set()


def steps() -> Iterator[None]:
    yield from open_sidebar()
    select(named("Body"))
    yield from finish(run.detect)
    rows = bpy.context.scene.skinproof.meshes
    assert {row.name: row.detected_type for row in rows} == {
        "Body": "body", "Eyes": "eyes", "Plate": "rigid", "Shirt": "clothing"
    }

    before = weights_of(named("Body"))
    bpy.context.scene.skinproof.bind_options.method = "fit"
    press(run.bind)
    while "starting" in session.progress:
        yield
    assert session.run and session.progress.startswith("Bind: ")
    send("ESC")
    while session.run:
        yield
    assert weights_of(named("Body")) == before

    bpy.context.scene.skinproof.bind_options.method = "envelope"
    yield from finish(run.bind)
    assert weights_of(named("Body")) != before
    with in_view():
        bpy.ops.ed.undo()
    body = named("Body")
    assert weights_of(body) == before

    patch = seed_fault(body, "DEF-forearm.L", "DEF-thigh.R", 3)
    yield from finish(run.check)
    own_pose = posed_points(body)
    press(run.show_finding, index=0)
    assert body.mode == "WEIGHT_PAINT" and not numpy.allclose(posed_points(body), own_pose, atol=0.01)
    session.notes.append("A note, so that its panel is drawn.")
    view().tag_redraw()
    yield
    yield
    assert drawn == set(PANELS), set(PANELS) - drawn

    # Saving gives the meshes back to the artist's rig.
    with in_view():
        bpy.ops.wm.save_as_mainfile(filepath=os.path.abspath("saved.blend"))
    assert body.modifiers["Armature"].object == named("Skeleton") and "skinproof pose" not in bpy.data.objects

    yield from finish(run.fix)
    assert all("DEF-thigh.R" not in weights_of(body)[vertex] for vertex in patch)


for each in reversed(PANELS):
    bpy.utils.unregister_class(each)
for each in PANELS:
    record_drawing(each)
    bpy.utils.register_class(each)
bpy.context.preferences.system.viewport_aa = "OFF"
bpy.ops.wm.open_mainfile(filepath=os.path.abspath("skeleton.blend"), load_ui=False)
drive(steps())
