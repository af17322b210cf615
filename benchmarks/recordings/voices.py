"""Synthetic speech whose pauses are known: espeak-ng's phrases, trimmed, with silences put between them."""

import io
import subprocess
import wave
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction

import av
import numpy as np
from av.container import OutputContainer

RATE = 22_050
# No constant of the extraction was set on these phrases.
PHRASES = """\
Two years ago I joined a team that repairs bicycles for the city
At first I only answered the phone
Then the manager asked me to plan the weekly routes
We had three vans and far too many broken wheels
I wrote down every delay for a month
Most of them came from one bridge near the station
So we moved the morning run to the other side of the river
The drivers did not like the idea
I rode along with each of them and listened
One of them showed me a much better road
By summer we were finishing an hour earlier
Complaints fell by about a third
What I enjoyed most was teaching the new people
I like to explain why a rule exists
My weakness is that I take on too much
I now keep a short list and share it every Monday
In five years I would like to run a workshop of my own
I am also studying accounts in the evening
This job would let me use both skills
Thank you for taking the time to meet me
My last project was a garden for the local school
The children chose the plants themselves
We ran out of money halfway through
A builder down the street gave us some spare wood
Parents came on Saturdays to dig
It opened on the first warm day of spring
I learned to ask before I assume
People will help if the task is clear
Next time I would start with a smaller plan
That is the work I am most proud of""".splitlines()


@dataclass(frozen=True, eq=False)
class Spoken:
    samples: np.ndarray
    tokens: int
    pause_ratio: float


def speak(phrases: Sequence[str], voice: str, speed: int, pauses: tuple[float, float], seed: int) -> Spoken:
    """With a second of silence at each end, and pauses of lengths drawn from the range `pauses`."""
    chance = np.random.default_rng(seed)
    parts = [np.zeros(RATE)]
    for phrase in phrases:
        parts += [_phrase(phrase, voice, speed), np.zeros(round(chance.uniform(*pauses) * RATE))]
    samples = np.concatenate([*parts[:-1], np.zeros(RATE)]).astype(np.float32)
    # Counted on the clean wave, so that a silence which the voice leaves inside a phrase is a pause too.
    sounding = _sounding(samples)
    gaps = np.diff(sounding)
    ratio = gaps[gaps >= 0.15 * RATE].sum() / (sounding[-1] - sounding[0])
    return Spoken(samples, len(" ".join(phrases).split()), float(ratio))


def _sounding(samples: np.ndarray) -> np.ndarray:
    return np.flatnonzero(np.abs(samples) > 0.01 * np.abs(samples).max())


def _phrase(text: str, voice: str, speed: int) -> np.ndarray:
    command = ["espeak-ng", "-v", voice, "-s", str(speed), "--stdout", text]
    with wave.open(io.BytesIO(subprocess.check_output(command))) as file:
        samples = np.frombuffer(file.readframes(60 * RATE), "<i2") / 65_536
    sounding = _sounding(samples)
    return samples[sounding[0] : sounding[-1] + 1]


def with_noise(samples: np.ndarray, decibels_below: float, seed: int) -> np.ndarray:
    level = samples[_sounding(samples)].std() * 10 ** (-decibels_below / 20)
    return (samples + np.random.default_rng(seed).normal(0, level, len(samples))).astype(np.float32)


def add_track(container: OutputContainer, samples: np.ndarray, codec: str, rate: int) -> Iterator[av.Packet]:
    """`samples` are at RATE. The packets are made as they are taken, to be muxed."""
    stream = container.add_stream(codec, rate, layout="mono")
    assert isinstance(stream, av.AudioStream)

    def packets() -> Iterator[av.Packet]:
        for start in range(0, len(samples), RATE):
            frame = av.AudioFrame.from_ndarray(samples[None, start : start + RATE], "flt", "mono")
            frame.rate, frame.pts, frame.time_base = RATE, start, Fraction(1, RATE)
            yield from stream.encode(frame)
        yield from stream.encode(None)

    return packets()
