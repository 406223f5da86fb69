"""skinproof inside Blender. The add-on solves nothing itself: it calls the installed command."""

bl_info = {
    "name": "skinproof",
    "description": "Bind, check and fix skin weights in place",
    "author": "The skinproof authors",
    "version": (0, 0, 0),
    "blender": (3, 4, 0),
    "location": "3D View > Sidebar > skinproof",
    "category": "Rigging",
}


# The command line uses the modules that read and write a scene, and needs none of the interface.
def register() -> None:
    from . import registry

    registry.register()


def unregister() -> None:
    from . import registry

    registry.unregister()
