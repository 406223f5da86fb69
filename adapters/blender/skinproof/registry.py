"""Registers the add-on's classes, properties and handlers."""

from typing import Any

import bpy
from bpy.app.handlers import persistent

from . import check_operators, forms, job_operator, panels, review, rig_operators, settings, weight_operators
from .session import session

CLASSES = [
    *forms.FORMS.values(),
    *settings.CLASSES,
    job_operator.Cancel,
    *weight_operators.CLASSES,
    *check_operators.CLASSES,
    *rig_operators.CLASSES,
    *panels.CLASSES,
]


@persistent
def _before_saving(*_: Any) -> None:
    review.restore_rig()


@persistent
def _after_loading(*_: Any) -> None:
    session.clear()


@persistent
def _after_undoing(*_: Any) -> None:
    session.is_stale = True


def _handlers() -> list[tuple[list[Any], Any]]:
    handlers = bpy.app.handlers
    return [
        (handlers.save_pre, _before_saving),
        (handlers.load_post, _after_loading),
        (handlers.undo_post, _after_undoing),
        (handlers.redo_post, _after_undoing),
    ]


def register() -> None:
    for each in CLASSES:
        bpy.utils.register_class(each)
    bpy.types.Scene.skinproof = bpy.props.PointerProperty(type=settings.SkinproofSettings)
    for handlers, handler in _handlers():
        handlers.append(handler)


def unregister() -> None:
    review.restore_rig()
    if session.run:
        session.run.close()
    session.clear()
    for handlers, handler in _handlers():
        handlers.remove(handler)
    del bpy.types.Scene.skinproof
    for each in reversed(CLASSES):
        bpy.utils.unregister_class(each)
