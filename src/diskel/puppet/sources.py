"""Video in and out, under the names by which the puppet's users know them."""

from diskel.io.recording import record
from diskel.io.video import Camera, Video

__all__ = ["Camera", "Video", "record"]
