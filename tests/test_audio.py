"""The shipped audio data, and the descriptors that it was built with."""

import wave
from collections import Counter

import numpy as np
import pytest

from solutions.adaboost.multiclass import one_vs_one_vote, train_one_vs_one
from solutions.adaboost.weak import grid_search
from source.adaboost.lab import data
from tools.descriptors import LENGTH, RATE, describe, excerpt

SECONDS = np.arange(LENGTH) / RATE
NOISE = np.random.default_rng(0).normal(size=LENGTH)


def tone(hertz):
    return np.sin(2 * np.pi * hertz * SECONDS)


def train(x, label):
    """With the notebook's settings."""
    return train_one_vs_one(x, label, grid_search(x, 30), 20)


def test_table_shape():
    assert data.audio("train").x.shape == (374, 14)
    assert data.audio("test").x.shape == (179, 14)
    assert np.isfinite(data.audio("train").x).all() and np.isfinite(data.audio("test").x).all()
    assert data.feature_names() == list(describe(tone(440)))
    assert (data.AUDIO / "features.csv").read_bytes().isascii()


def test_class_counts():
    assert Counter(row["class"] for row in data.audio_table()) == {
        "piano": 72,
        "bowed strings": 91,
        "pizzicato": 140,
        "saxophone": 62,
        "organ": 58,
        "guitar": 40,
        "electric bass": 43,
        "marching drum": 47,
    }


def test_no_note_or_drum_is_on_both_sides_of_the_split():
    groups = {"train": set(), "test": set()}
    for row in data.audio_table():
        groups[row["split"]].add((row["class"], row["group"]))
    assert not groups["train"] & groups["test"]
    for side in groups.values():
        assert {name for name, _ in side} == set(data.class_names())


def test_no_recording_appears_twice():
    x = np.vstack([data.audio("train").x, data.audio("test").x])
    assert len(np.unique(x, axis=0)) == len(x)


def test_an_unknown_split_is_refused():
    with pytest.raises(ValueError, match='"train" or "test"'):
        data.audio("validation")


def test_changing_points_in_place_does_not_reach_the_next_reader():
    points = data.audio("test")
    points.x[:], points.label[:] = 0, 0
    assert points.x.any() and points.label.any()


@pytest.mark.parametrize("name", data.class_names())
def test_each_class_has_two_audible_clips(name):
    paths = data.clips()[name]
    assert len(paths) == 2
    for path in paths:
        with wave.open(str(path)) as file:
            assert file.getparams()[:4] == (1, 2, RATE, LENGTH)
            assert np.frombuffer(file.readframes(LENGTH), "<i2").std() > 500


def test_the_recordings_come_with_their_licence_and_credit():
    for name in ("copyright", "CREDIT.md"):
        assert "S. Christian Collins" in (data.AUDIO / name).read_text(encoding="utf-8")


def test_the_reference_recognises_held_out_notes():
    seen, unseen = data.audio("train"), data.audio("test")
    guesses = one_vs_one_vote(train(seen.x, seen.label), unseen.x)
    assert np.mean(guesses == unseen.label) >= 0.88


@pytest.mark.slow
def test_the_notebooks_figure_for_held_out_instruments():
    rows, features = data.audio_table(), data.feature_names()
    x = np.array([[float(row[name]) for name in features] for row in rows])
    _, label = np.unique([row["class"] for row in rows], return_inverse=True)
    instrument = np.array([row["instrument"] for row in rows])
    right = []
    for name in sorted(set(instrument) - {"Piano"}):  # the only one of its class
        out = instrument == name
        right += list(one_vs_one_vote(train(x[~out], label[~out]), x[out]) == label[out])
    assert np.mean(right) == pytest.approx(0.77, abs=0.005)


@pytest.mark.parametrize(("hertz", "band"), [(110, "low"), (880, "mid"), (4000, "high")])
def test_a_pure_tone(hertz, band):
    found = describe(tone(hertz))
    assert found["centroid (Hz)"] == pytest.approx(hertz, abs=25)
    assert found["roll-off (Hz)"] == pytest.approx(hertz, abs=45)
    assert found["zero crossings (1/s)"] == pytest.approx(2 * hertz, abs=4)
    assert found[f"{band} band (dB)"] == pytest.approx(0, abs=0.01)
    assert found["crest factor (dB)"] == pytest.approx(3.01, abs=0.02)
    assert found["temporal centroid (ms)"] == pytest.approx(250, abs=1)
    assert found["periodicity (%)"] > 95
    assert found["flatness (dB)"] < -60
    assert found["flux (%)"] < 2


def test_white_noise():
    found = describe(NOISE)
    assert found["centroid (Hz)"] == pytest.approx(5000, rel=0.03)
    assert found["spread (Hz)"] == pytest.approx(10_000 / np.sqrt(12), rel=0.03)
    assert found["roll-off (Hz)"] == pytest.approx(8500, rel=0.03)
    assert found["flatness (dB)"] > -1
    assert found["periodicity (%)"] < 10
    assert found["flux (%)"] > 20


def test_a_pluck_and_a_swell():
    pluck = describe(tone(440) * 10 ** (-2 * SECONDS))  # falls by 40 dB a second
    swell = describe(tone(440) * SECONDS)
    assert pluck["attack time (ms)"] < 15 < 400 < swell["attack time (ms)"]
    assert pluck["decay (dB)"] == pytest.approx(17.5, abs=0.5)
    assert swell["decay (dB)"] < 1


def test_volume_changes_nothing():
    assert describe(NOISE / 50) == pytest.approx(describe(NOISE))


@pytest.mark.parametrize("rate", [22050, 32000, 48000])
def test_an_excerpt_starts_at_the_onset_whatever_the_source_rate(rate):
    sound = np.r_[np.zeros(rate // 3), 900 * np.sin(2 * np.pi * 440 * np.arange(rate) / rate)]
    clip = excerpt(sound, rate)
    assert clip.shape == (LENGTH,)
    assert np.abs(clip[:30]).max() == pytest.approx(1, abs=0.02)
    assert describe(clip)["centroid (Hz)"] == pytest.approx(440, abs=25)


def test_a_short_sound_is_padded_and_still_described():
    clip = excerpt(NOISE[: LENGTH // 4], RATE)
    assert clip.shape == (LENGTH,)
    assert np.isfinite(list(describe(clip).values())).all()
