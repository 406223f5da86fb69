"""Drives Blender's window. A script's steps are a generator, which yields wherever Blender must handle events."""

import os
import sys
import traceback
from collections.abc import Iterator
from typing import Any, Optional

import bpy


def send(kind: str, value: str = "PRESS", **more: Any) -> None:
    bpy.context.window_manager.windows[0].event_simulate(kind, value, **more)


def view() -> Any:
    return next(area for area in bpy.context.window_manager.windows[0].screen.areas if area.type == "VIEW_3D")


def region(kind: str) -> Any:
    return next(each for each in view().regions if each.type == kind)


def in_view() -> Any:
    return bpy.context.temp_override(window=bpy.context.window_manager.windows[0], area=view(), region=region("WINDOW"))


def press(operator: Any, **properties: Any) -> set[str]:
    """Calls an operator as its button does."""
    with in_view():
        return operator("INVOKE_DEFAULT", True, **properties)


def finish(operator: Any) -> Iterator[None]:
    """Presses a button, and waits for the end of its work."""
    from skinproof.session import session

    assert press(operator) == {"RUNNING_MODAL"}
    while session.run:
        yield
    assert not session.error, session.error


def click(x: int, y: int) -> Iterator[None]:
    for kind, value in [("MOUSEMOVE", "NOTHING"), ("LEFTMOUSE", "PRESS"), ("LEFTMOUSE", "RELEASE")]:
        send(kind, value, x=x, y=y)
        yield


def open_sidebar() -> Iterator[None]:
    """Fills the window with the 3D view, and opens the add-on's tab, which Blender 3.4 has no API for."""
    with in_view():
        bpy.ops.screen.screen_full_area()
    yield
    view().spaces.active.show_region_ui = True
    view().spaces.active.show_region_toolbar = False
    yield
    yield
    sidebar = region("UI")
    yield from click(sidebar.x + sidebar.width - 12, sidebar.y + sidebar.height - 170)
    send("MOUSEMOVE", "NOTHING", x=30, y=100)
    yield


def drive(steps: Iterator[None]) -> None:
    """Runs the steps, and ends Blender with the status of a test."""

    def step() -> Optional[float]:
        try:
            next(steps)
            return 0.05
        except StopIteration:
            status = 0
        except Exception:
            traceback.print_exc()
            status = 1
        sys.stdout.flush()
        sys.stderr.flush()
        os._exit(status)

    bpy.context.preferences.view.show_splash = False
    bpy.context.preferences.view.smooth_view = 0
    bpy.app.timers.register(step, first_interval=0.1)
