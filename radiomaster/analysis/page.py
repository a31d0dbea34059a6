"""An analysis as one self-contained page, with a labelled spectrogram and constellations."""

import base64
import io

import jinja2
import numpy as np
from PIL import Image, ImageDraw, ImageOps

from radiomaster.analysis import text
from radiomaster.report import plots
from radiophy.phy import Analysis
from radiophy.types import Fields
from radioscope.inventory import Inventory
from radioscope.waterfall import Waterfall

_SCALE = 2
_MOST_BOXES = 200


def _picture(inventory: Inventory, waterfall: Waterfall, plot: plots.Plot) -> str:
    size = _SCALE * plots.WIDTH, _SCALE * plots.HEIGHT
    levels = 10 * np.log10(waterfall.peaks(size[0]).T[::-1] + 1e-30)
    lowest = max(np.quantile(levels, 0.2), levels.max() - 70)
    shades = np.interp(levels, (lowest, max(levels.max(), lowest + 25)), (0, 255))
    grey = Image.fromarray(shades.astype(np.uint8)).resize(size, Image.Resampling.NEAREST)
    picture = ImageOps.colorize(grey, "#0d083c", "#fafaaa", "#c8466e")
    draw = ImageDraw.Draw(picture)
    for emitter in inventory.emitters:
        if not plot.y_range[0] <= emitter.center_hz / 1e6 <= plot.y_range[1]:
            continue
        bottom, top = np.interp(np.divide(emitter.band_hz, 1e6), plot.y_range, (size[1] - 1, 0))
        spans = np.interp(np.multiply(emitter.spans_s, 1e3), plot.x_range, (0, size[0] - 1))
        for left, right in spans[:_MOST_BOXES].tolist():
            draw.rectangle((left, top - 1, right, bottom + 1), outline="#7fe9ff")
        # Labels take turns along the time axis, since neighbours may overlap in frequency.
        place = spans[0, 0] + 4 + 130 * (int(emitter.id[1:]) % 3) * (not emitter.burst)
        corner = min(place, size[0] - 150), np.clip((top + bottom) / 2 - 11, 0, size[1] - 24)
        label = f"{emitter.id} {emitter.modulation}"
        draw.text(corner, label, "white", font_size=20, stroke_width=2, stroke_fill="black")
    picture.quantize(128).save(encoded := io.BytesIO(), "PNG")
    return base64.b64encode(encoded.getvalue()).decode()


def _figures(inventory: Inventory) -> list[plots.Plot]:
    if not (waterfall := inventory.waterfall) or not waterfall.mean_power:
        return []
    megahertz = (waterfall.offsets_hz + (inventory.center_hz or 0)) / 1e6
    band = float(megahertz[0]), float(megahertz[-1])
    duration_ms = waterfall.powers.rows * waterfall.row_samples / waterfall.rate_hz * 1e3
    spectrogram = plots.Plot("Spectrogram", "ms", "MHz", (0, duration_ms), band)
    spectrogram.image = _picture(inventory, waterfall, spectrogram)
    levels = np.array([inventory.level(p) for p in waterfall.mean_spectrum() / waterfall.bin_hz])
    heights = max(levels.min(), levels.max() - 90) - 5, levels.max() + 5
    spectrum = plots.Plot("Mean spectrum", "MHz", f"{inventory.unit}/Hz", band, heights)
    spectrum.line("trace", megahertz, levels)
    figures = [spectrogram, spectrum]
    for emitter in inventory.emitters:
        if emitter.symbols is not None:
            figures.append(plots.modulation_plot(Analysis(constellation=emitter.symbols[:800])))
            figures[-1].title = f"{emitter.id}: {emitter.modulation}"
    return figures


def render_page(name: str, inventory: Inventory, result: Fields) -> str:
    folders = [jinja2.PackageLoader("radiomaster", each) for each in ("analysis", "report")]
    environment = jinja2.Environment(
        loader=jinja2.ChoiceLoader(folders), autoescape=True, trim_blocks=True, lstrip_blocks=True
    )
    return environment.get_template("analysis.html.jinja").render(
        result,
        title=f"Analysis of {name}",
        figures=_figures(inventory),
        text=text,
        WIDTH=plots.WIDTH,
        HEIGHT=plots.HEIGHT,
    )
