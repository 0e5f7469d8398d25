"""What one cell prints and draws, as a notebook's outputs."""

import base64
import io
from typing import Any

from matplotlib.figure import Figure

from autograder.notebook import outputs
from boostlab.calls import Silence

DPI = 100
MAX_PIXELS = 1_400  # along a figure's longer side
MAX_SIZE = 2_000_000  # characters, so that the reply fits in one message
MAX_PRINTED = 20_000  # characters


class Recording(Silence):
    """It stands in for the standard output, so that text and figures keep their order."""

    def __init__(self) -> None:
        self.clear()

    def clear(self) -> None:
        self.parts: list[dict[str, Any]] = []
        self.printed = self.size = 0
        self.is_cut = False

    @property
    def outputs(self) -> list[dict[str, Any]]:
        return self.parts + ([{"text": outputs.LEFT_OUT}] if self.is_cut else [])

    def write(self, text: str) -> int:
        kept = text[: MAX_PRINTED - self.printed]
        self.printed += len(kept)
        self.is_cut |= len(kept) < len(text)
        if kept and self.parts and "text" in self.parts[-1]:
            self.parts[-1]["text"] += kept
        elif kept and self._has_room():
            self.parts.append({"text": kept})
        return len(text)

    def show(self, data: dict[str, Any]) -> None:
        """`data` is one object in several forms, by their MIME types."""
        kind = next((kind for kind in outputs.PICTURES if data.get(kind)), None)
        if not kind:
            forms = (data.get(form) for form in ("text/markdown", "text/plain"))
            self.write(f"{next(filter(None, forms), '')}\n")
            return
        picture = data[kind]
        text = base64.b64encode(picture).decode() if isinstance(picture, bytes) else picture
        if self._has_room(len(text)):
            self.size += len(text)
            self.parts.append({"data": {kind: text}})

    def draw(self, figure: Figure) -> None:
        if figure.get_axes() and self._has_room():
            self.show({"image/png": png(figure)})

    def _has_room(self, size: int = 0) -> bool:
        has_room = len(self.parts) < outputs.MAX_OUTPUTS - 1 and self.size + size <= MAX_SIZE
        self.is_cut |= not has_room
        return has_room


def png(figure: Figure) -> bytes:
    dpi = min(DPI, MAX_PIXELS / max(figure.get_size_inches()))
    figure.canvas.print_figure(file := io.BytesIO(), format="png", dpi=dpi, bbox_inches="tight")
    return file.getvalue()
