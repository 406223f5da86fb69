"""What "skinproof blender-addon" wrote beside the code: the panel's options, and where the command was."""

import json
from pathlib import Path
from typing import Any

INSTALLATION: dict[str, Any] = json.loads(Path(__file__).with_name("installation.json").read_text(encoding="utf-8"))
