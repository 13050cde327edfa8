"""One run as one page, with its images and its video inside it."""

import base64
import subprocess
import tempfile
from pathlib import Path

import imageio_ffmpeg
import yaml
from PIL import Image

from lmm3dp_planner.journal import VIDEO_FILE
from lmm3dp_planner.run_record import Run, load_run
from lmm3dp_web.reports.pages import render

_PLAYBACK_RATE, _ENCODING_TIMEOUT = 4, 600
# At the camera's size, made even, and in the range of levels that browsers assume.
_ENCODING = ("-vf", "scale=trunc(iw/2)*2:-2:out_range=tv,format=yuv420p", "-preset", "veryfast")


def run_page(folder: Path) -> str:
    return render_run(load_run(folder))


def render_run(run: Run) -> str:
    """Adds to the run's `damage` what is missing of its pictures."""
    names = [name for event in run.events for name in (event.image, *event.images.values()) if name]
    images = {name: _image(run.folder / Path(name).name) for name in names}
    if lost := [name for name, image in images.items() if not image]:
        run.damage.append(f"Of its images, {len(lost)} cannot be read, first {lost[0]}.")
    video, start = _video(run), run.first("start")
    keyframes = [event for event in run.events if event.kind == "keyframe"]
    return render(
        "run.html",
        run=run,
        start=start,
        end=run.first("end"),
        verdict=run.first("verdict"),
        failures=[event for event in run.events if event.kind == "skill_failed"],
        digests=sorted({event.checkpoint for event in keyframes}),
        duration=max((event.at for event in run.events), default=0) or 1e-3,
        configuration=yaml.safe_dump(start.configuration if start else {}, default_flow_style=None),
        images=images,
        video=video,
    )


def _image(path: Path) -> str:
    try:
        with Image.open(path, formats=["JPEG"]) as image:
            image.load()
    except (OSError, ValueError, Image.DecompressionBombError):
        return ""
    return _data_url("image/jpeg", path)


def _video(run: Run) -> str:
    if not (frames := run.folder / VIDEO_FILE).exists():
        return ""
    with tempfile.TemporaryDirectory() as scratch:
        video = Path(scratch, "video.mp4")
        source = ["-f", "mjpeg", "-framerate", str(_PLAYBACK_RATE), "-i", str(frames.absolute())]
        ended = subprocess.run(
            [imageio_ffmpeg.get_ffmpeg_exe(), *source, *_ENCODING, str(video)],
            stdin=subprocess.DEVNULL,
            capture_output=True,
            timeout=_ENCODING_TIMEOUT,
        )
        if ended.returncode:
            run.damage.append(f"{VIDEO_FILE} is damaged.")
            return ""
        return _data_url("video/mp4", video)


def _data_url(kind: str, path: Path) -> str:
    return f"data:{kind};base64,{base64.b64encode(path.read_bytes()).decode()}"
