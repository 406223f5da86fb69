"""The base of the operators that call the command. From a button they show progress, and from a script they wait."""

from collections.abc import Generator
from typing import Any, Optional

import bpy
from bpy.types import Context, Event, Operator

from .command import Run
from .errors import UserError
from .session import session

# An operator's work: it yields each job and is sent its answer, and returns a line for the status bar.
Steps = Generator[dict[str, Any], dict[str, Any], str]

NAVIGATION = ("MIDDLEMOUSE", "WHEEL", "TRACKPAD", "NDOF", "MOUSEMOVE", "INBETWEEN", "TIMER", "WINDOW")


def _sidebars() -> list[bpy.types.Region]:
    areas = [area for window in bpy.context.window_manager.windows for area in window.screen.areas]
    return [region for area in areas if area.type == "VIEW_3D" for region in area.regions if region.type == "UI"]


def _is_on_sidebar(event: Event) -> bool:
    return any(
        0 <= event.mouse_x - region.x < region.width and 0 <= event.mouse_y - region.y < region.height
        for region in _sidebars()
    )


class JobOperator(Operator):
    bl_options = {"UNDO"}

    def steps(self) -> Steps:
        raise NotImplementedError

    @classmethod
    def poll(cls, _context: Context) -> bool:
        return session.run is None

    def _begin(self) -> Optional[set[str]]:
        session.error, session.notes, session.is_cancelled = "", [], False
        self._answers = 0
        self._steps = self.steps()
        return self._advance()

    def _end_early(self) -> set[str]:
        if session.run:
            session.run.close()
        session.run = None
        self._steps.close()
        # What an earlier step has changed needs its undo step.
        return {"FINISHED"} if self._answers > 0 else {"CANCELLED"}

    def _advance(self) -> Optional[set[str]]:
        """Takes the answer of the job under way and starts the next. At the end it gives the operator's result."""
        run, session.run = session.run, None
        try:
            if run:
                answer = run.answer()
                self._answers += 1
                session.notes += [note for note in answer["notes"] if note not in session.notes]
                job = self._steps.send(answer)
            else:
                job = next(self._steps)
            session.run = Run(job)
            return None
        except StopIteration as end:
            self.report({"INFO"}, end.value)
            return {"FINISHED"}
        except UserError as error:
            session.error = str(error)
            self.report({"ERROR"}, session.error)
            return self._end_early()

    def execute(self, _context: Context) -> set[str]:
        result = self._begin()
        while result is None:
            result = self._advance()
        return result

    def invoke(self, context: Context, _event: Event) -> set[str]:
        result = self._begin()
        if result:
            return result
        self._timer = context.window_manager.event_timer_add(0.1, window=context.window)
        context.window_manager.modal_handler_add(self)
        self._show_progress(context)
        return {"RUNNING_MODAL"}

    def _show_progress(self, context: Context) -> None:
        text = ""
        if session.run:
            stage, done = session.run.progress()
            text = f"{self.bl_label}: {done:.0%}, {stage}"
        if text != session.progress:
            session.progress = text
            context.workspace.status_text_set(f"{text}. Esc cancels." if text else None)
            for region in _sidebars():
                region.tag_redraw()

    def modal(self, context: Context, event: Event) -> set[str]:
        if event.type == "ESC" or session.is_cancelled or not session.run:
            self.report({"INFO"}, f"{self.bl_label} was cancelled")
            result = self._end_early()
            self._stop_timer(context)
            return result
        if event.type != "TIMER":
            # The character must not be edited meanwhile. The view may move, and Cancel be pressed.
            is_free = event.type.startswith(NAVIGATION) or (event.type == "LEFTMOUSE" and _is_on_sidebar(event))
            return {"PASS_THROUGH"} if is_free else {"RUNNING_MODAL"}
        try:
            ended = self._advance() if session.run.is_done() else None
        finally:
            if session.run:
                self._show_progress(context)
            else:
                self._stop_timer(context)
        return ended or {"PASS_THROUGH"}

    def _stop_timer(self, context: Context) -> None:
        context.window_manager.event_timer_remove(self._timer)
        if context.workspace:
            self._show_progress(context)

    def cancel(self, context: Context) -> None:
        """Blender calls this when it closes the window or loads another file."""
        self._end_early()
        self._stop_timer(context)


class Cancel(Operator):
    """Stop the work that is under way"""

    bl_idname = "skinproof.cancel"
    bl_label = "Cancel"

    @classmethod
    def poll(cls, _context: Context) -> bool:
        return session.run is not None

    def execute(self, _context: Context) -> set[str]:
        session.is_cancelled = True
        return {"FINISHED"}
