"""`Translator`, its engines, and export."""

import os

# ONNX Runtime reads this as it is imported. Without it, it stores a device id and uploads events.
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
