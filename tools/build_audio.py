"""Rebuild the lab's feature table and listening clips from a SoundFont.

The SoundFont is MuseScore_General_Full.sf2, from Debian's package
musescore-general-soundfont-lossless 0.2.1-1. With the `audio` extra installed:

    python -m tools.build_audio /usr/share/sounds/sf2/MuseScore_General_Full.sf2
"""

import argparse
import csv
import logging
import re
import shutil
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from scipy.io import wavfile
from sf2utils.sample import Sf2Sample
from sf2utils.sf2parse import Sf2File

from tools.descriptors import RATE, describe, excerpt

OUT = Path(__file__).parents[1] / "source/adaboost/lab/audio"
COPYRIGHT = "doc/musescore-general-soundfont-lossless/copyright"  # under usr/share
DRUM = "marching drum"

# Each class's instruments, by the start of their samples' names.
INSTRUMENTS = {
    "piano": "Piano(?= MF| FF)",
    "bowed strings": "(Violins|Violas|Celli|Basses)(?=_)",
    "pizzicato": "(Vlns|Viol|Cell|Bass)Pzz(?=_)",
    "saxophone": r"Sax-\w+",
    "organ": "Church Organ|Rock Organ|B3",
    "guitar": "Nylon|Steel Gtr(?! Ext)|Jazz Guitar|Clean",
    "electric bass": "Finger Bass|Picked Bass|Slap Bass|Pop|Fretless",
    DRUM: "(MSnr|MTnr|MBass)(?=-.*(hit|mute|rim|backstick|stick shot))",
}
TO_HEAR = {
    "piano": ["Piano MF C3(L)", "Piano FF G1(L)"],
    "bowed strings": ["Violins_A3_v2L", "Celli_D2_v3L"],
    "pizzicato": ["VlnsPzz_A3_v2_r1L", "CellPzz_D2_v2_r1L"],
    "saxophone": ["Sax-Alto G5", "Sax-Baritone C4"],
    "organ": ["Church Organ C3", "Rock Organ A4"],
    "guitar": ["Nylon B4", "Steel Gtr D4"],
    "electric bass": ["Finger Bass G5", "Slap Bass G0"],
    DRUM: ["MSnr-hit 3", "MTnr-2 hit 1"],
}


@dataclass
class Clip:
    name: str
    instrument: str
    group: str  # takes of one note or one drum, which stay on one side of the split
    sound: np.ndarray


def usable(sample: Sf2Sample, kind: str) -> bool:
    right_channel = sample.sample_type == Sf2Sample.CHANNEL_RIGHT or re.search(r"\dR$", sample.name)
    transposed = re.search(r"[a-f]L$", sample.name)
    short = kind != DRUM and sample.duration < sample.sample_rate / 2
    return not (right_channel or transposed or short)


def clips_of(font: Sf2File, kind: str) -> Iterator[Clip]:
    for sample in sorted(font.samples, key=lambda sample: sample.name):
        instrument = re.match(INSTRUMENTS[kind], sample.name)
        if instrument and usable(sample, kind):
            drum = re.split(r"(?<=MSnr)-| ", sample.name)[0]
            group = drum if kind == DRUM else f"{sample.original_pitch:03}"
            sound = excerpt(np.frombuffer(sample.raw_sample_data, np.int16), sample.sample_rate)
            yield Clip(sample.name, instrument[0], group, sound)


def rows_of(clips: list[Clip], kind: str) -> Iterator[dict[str, str]]:
    held_out = sorted({clip.group for clip in clips})[2::3]
    for clip in clips:
        yield {
            "clip": clip.name,
            "class": kind,
            "instrument": clip.instrument,
            "group": clip.group,
            "split": "test" if clip.group in held_out else "train",
        } | {name: f"{value:.2f}" for name, value in describe(clip.sound).items()}


def write_wav(path: Path, sound: np.ndarray) -> None:
    fade_out = np.minimum(np.arange(len(sound))[::-1] / (0.03 * RATE), 1)
    wavfile.write(path, RATE, np.round(20_000 * sound * fade_out).astype(np.int16))


def build(soundfont: Path, out: Path) -> None:
    logging.disable(logging.WARNING)  # sf2utils warns about loop points, which are not used
    with soundfont.open("rb") as file:
        font = Sf2File(file)
        classes = {kind: list(clips_of(font, kind)) for kind in INSTRUMENTS}

    out.mkdir(parents=True, exist_ok=True)
    rows: list[dict[str, str]] = []
    for kind, clips in classes.items():
        print(f"{kind}: {len(clips)} clips")
        rows += rows_of(clips, kind)
        sounds = {clip.name: clip.sound for clip in clips}
        for number, name in enumerate(TO_HEAR[kind], start=1):
            write_wav(out / f"{kind.replace(' ', '_')}_{number}.wav", sounds[name])
    with (out / "features.csv").open("w", encoding="utf-8", newline="") as table:
        writer = csv.DictWriter(table, list(rows[0]), lineterminator="\n")
        writer.writeheader()
        writer.writerows(rows)


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("soundfont", type=Path, help="in the installed or unpacked package")
    parser.add_argument("--out", type=Path, default=OUT, help="default: the lab's audio folder")
    args = parser.parse_args()
    licence = (args.soundfont / "../../.." / COPYRIGHT).resolve()
    for path in (args.soundfont, licence):
        if not path.is_file():
            parser.error(f"{path} is missing: install or unpack the whole Debian package")
    build(args.soundfont, args.out)
    shutil.copyfile(licence, args.out / "copyright")


if __name__ == "__main__":
    main()
