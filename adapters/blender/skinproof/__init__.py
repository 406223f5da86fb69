"""skinproof inside Blender. The add-on solves nothing itself: it calls the installed command."""
