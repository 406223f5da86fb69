"""Markers as empties, in a collection of their own."""

import json
from typing import Any, Optional

import bpy
from bpy.types import Collection, Context

# Custom properties: on the collection the markers as they were guessed, and on each empty its path in them.
GUESS = "skinproof_markers"
PATH = "skinproof_marker"


def collection_of(context: Context) -> Optional[Collection]:
    return next((each for each in context.scene.collection.children_recursive if GUESS in each), None)


def place(context: Context, guess: dict[str, Any], points: dict[str, list[float]]) -> None:
    """Puts an empty at each point, in place of those of an earlier guess."""
    collection = collection_of(context)
    if not collection:
        collection = bpy.data.collections.new("skinproof markers")
        context.scene.collection.children.link(collection)
    for empty in [item for item in collection.objects if PATH in item]:
        bpy.data.objects.remove(empty)
    collection[GUESS] = json.dumps(guess)
    collection.hide_viewport = False
    size = max(max(axis) - min(axis) for axis in zip(*points.values()))
    for path, point in points.items():
        empty = bpy.data.objects.new(path.removeprefix("chains."), None)
        empty[PATH] = path
        empty.location = point
        empty.empty_display_type, empty.empty_display_size = "SPHERE", size / 100
        empty.show_name = empty.show_in_front = True
        collection.objects.link(empty)


def read(context: Context) -> dict[str, Any]:
    """The guess and where its empties stand now, as a job has them. Without markers it is empty."""
    collection = collection_of(context)
    if not collection:
        return {}
    points = {item[PATH]: list(item.matrix_world.translation) for item in collection.objects if PATH in item}
    return {"markers": json.loads(collection[GUESS]), "points": points} if points else {}
