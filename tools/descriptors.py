"""Fourteen numbers that describe half a second of sound, whatever its volume."""

import numpy as np
from scipy import ndimage, signal

RATE = 22050
LENGTH = RATE // 2
TOP_HZ = 10_000  # source rates differ by class, so anything higher would give the class away
TINY = 1e-12


def excerpt(sound: np.ndarray, rate: int) -> np.ndarray:
    """The half second from the onset, at RATE, with a peak of 1 and padded with silence."""
    sound = signal.resample_poly(sound.astype(float), RATE, rate)
    onset = np.argmax(np.abs(sound) >= 0.02 * np.abs(sound).max())
    clip = sound[onset : onset + LENGTH]
    return np.pad(clip, (0, LENGTH - len(clip))) / np.abs(clip).max()


def describe(clip: np.ndarray) -> dict[str, float]:
    """The descriptors of an excerpt, by name and unit."""
    return _spectrum(clip) | _envelope(clip) | _waveform(clip)


def _decibels(power_ratio: float) -> float:
    return 10 * np.log10(power_ratio + TINY)


def _spectrum(clip: np.ndarray) -> dict[str, float]:
    hertz, _, frames = signal.spectrogram(clip, RATE, "hann", nperseg=1024, noverlap=768)
    hertz, frames = hertz[hertz <= TOP_HZ], frames[hertz <= TOP_HZ]
    power = frames.sum(axis=1) / frames.sum()
    magnitude = np.sqrt(power)
    centroid = np.average(hertz, weights=magnitude)
    # Frames at unit length: flux follows the spectrum's shape and ignores its level.
    shapes = np.sqrt(frames / (frames.sum(axis=0) + TINY**2))
    change = np.linalg.norm(np.diff(shapes), axis=0) / np.sqrt(2)
    return {
        "centroid (Hz)": centroid,
        "spread (Hz)": np.sqrt(np.average((hertz - centroid) ** 2, weights=magnitude)),
        "roll-off (Hz)": hertz[np.searchsorted(np.cumsum(magnitude), 0.85 * magnitude.sum())],
        "flatness (dB)": _decibels(np.exp(np.log(power + TINY).mean()) / power.mean()),
        "low band (dB)": _decibels(power[hertz < 250].sum()),
        "mid band (dB)": _decibels(power[(hertz >= 250) & (hertz < 2000)].sum()),
        "high band (dB)": _decibels(power[hertz >= 2000].sum()),
        "flux (%)": 100 * np.average(change, weights=np.sqrt(frames.sum(axis=0))[1:]),
    }


def _envelope(clip: np.ndarray) -> dict[str, float]:
    energy = clip**2
    smooth = ndimage.uniform_filter1d(energy, RATE // 50)
    milliseconds = 1000 * np.arange(len(clip)) / RATE
    ending = energy[-RATE // 10 :].mean()
    return {
        "attack time (ms)": milliseconds[np.argmax(smooth >= 0.8 * smooth.max())],
        "decay (dB)": min(-_decibels(ending / smooth.max()), 60),
        "temporal centroid (ms)": np.average(milliseconds, weights=energy),
        "crest factor (dB)": _decibels(energy.max() / energy.mean()),
    }


def _waveform(clip: np.ndarray) -> dict[str, float]:
    centred = clip - clip.mean()
    likeness = signal.correlate(centred, centred)[len(clip) - 1 :]
    # Look for a repeat after the peak at lag 0 has ended, down to a pitch of 25 Hz.
    repeats = likeness[np.argmax(likeness < 0) : RATE // 25]
    return {
        "zero crossings (1/s)": np.count_nonzero(np.diff(clip < 0)) * RATE / len(clip),
        "periodicity (%)": 100 * repeats.max(initial=0) / likeness[0],
    }
