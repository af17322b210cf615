"""Small recordings, made with the same library that reads them."""

from fractions import Fraction
from functools import cache
from pathlib import Path

import av
import numpy as np

RATE = 16_000
# Synthetic: Piper's voice en_US-ljspeech-medium, which was trained on the public-domain LJ Speech.
SPOKEN = Path(__file__).with_name("spoken.webm")
SAID = (
    "One week the oven broke, and, um, we had a wedding to supply. "
    "So I called a friend who runs a cafe, uh, and asked to borrow her kitchen overnight."
)
# In seconds: the speech, and the silence that was put between its two sentences.
SPAN, INSERTED = (0.5, 11.25), (4.83, 5.83)
CODECS = {
    ".webm": ("libopus", "libvpx"),
    ".mp4": ("aac", "libx264"),
    ".wav": ("pcm_s16le", None),
    ".mp3": ("libmp3lame", None),
}
# A browser writes WebM as it records, so it states no duration and no cues.
OPTIONS = {".webm": {"live": "1"}, ".mp4": {"movflags": "faststart"}}


@cache
def speech():
    resampler = av.AudioResampler("flt", "mono", RATE)
    with av.open(SPOKEN) as container:
        frames = [each for frame in container.decode(audio=0) for each in resampler.resample(frame)]
    return np.concatenate([frame.to_ndarray()[0] for frame in frames])


def noise(seconds, level=0.1):
    return np.random.default_rng(0).normal(0, level, round(seconds * RATE))


def write(path, samples=None, frames=(), rate=48_000, codec=None, lost=(0, 0), size=(64, 48)):
    """`samples` has a row for each channel. `frames` are times. Sound in the `lost` seconds is left out."""
    sound_codec, picture_codec = CODECS[path.suffix]
    with av.open(path, "w", options=OPTIONS.get(path.suffix, {})) as container:
        packets = []
        if samples is not None:
            samples = np.atleast_2d(samples).astype(np.float32)
            layout = {1: "mono", 2: "stereo"}[len(samples)]
            track = container.add_stream(codec or sound_codec, rate, layout=layout)
        if frames:
            picture = container.add_stream(
                picture_codec if samples is not None else codec or picture_codec, 30
            )
            picture.cctx.width, picture.cctx.height = size
            picture.cctx.time_base, picture.cctx.thread_count = Fraction(1, 1000), 1
            for n, seconds in enumerate(frames):
                frame = av.VideoFrame.from_ndarray(np.full((*size[::-1], 3), n % 200, np.uint8), "rgb24")
                frame.pts, frame.time_base = round(seconds * 1000), Fraction(1, 1000)
                packets += picture.encode(frame)
            packets += picture.encode(None)
        if samples is not None:
            coded = []
            for at in range(0, samples.shape[1], 4000):
                sound = av.AudioFrame.from_ndarray(samples[:, at : at + 4000].copy(), "fltp", layout)
                sound.rate, sound.pts, sound.time_base = RATE, at, Fraction(1, RATE)
                coded += track.encode(sound)
            coded += track.encode(None)
            packets += [each for each in coded if not lost[0] < each.pts * each.time_base < lost[1]]
        container.mux(sorted(packets, key=lambda packet: packet.dts * packet.time_base))
    return path
