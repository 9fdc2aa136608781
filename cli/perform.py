import argparse
import sys
import zlib
from collections.abc import Sequence
from dataclasses import replace
from functools import cache, partial
from pathlib import Path
from typing import Any

from ..acting.moods import as_mood
from ..acting.styles import as_style
from ..acting.things import as_things
from ..agents import load_model
from ..agents.npc import Actor, Gesture
from ..agents.npc.narration import VOICE_FAILED
from ..agents.npc.repertoire import inventor
from ..agents.voices import Utterance, read_audio
from ..motion import Clip, KinesicError, save
from ..motion.disk import write_whole
from ..motion.errors import quote
from ..motion.files.characters import load_character
from ..motion.files.export import EXTENSIONS, export_loss
from ..motion.library import Library
from ..motion.library.manners import mood_named
from ..motion.rigs.character import Character
from ..motion.rigs.omissions import doubts_about, face_notes, left_out
from ..terminal.options import add_json
from .batch import Report, printable, show
from .ledger import Ledger, fingerprint
from .lines import Line, read_lines
from .options import add_acting, add_model, add_things, add_voice, settings, voice_of
from .output import add_output, check_output

_DEADLINE = 120.0
"""Nothing is playing, so a new gesture is waited for as long as the model is."""
_A_WHILE = 60.0


def add_arguments(parser: argparse.ArgumentParser) -> None:
    what = parser.add_mutually_exclusive_group()
    what.add_argument(
        "text", nargs="?", metavar="TEXT", help='speech, such as "[gesture: wave] Hello there!"'
    )
    what.add_argument(
        "--lines",
        metavar="CSV",
        help="a sheet with a column text, and perhaps id, character, mood, audio and voice",
    )
    parser.add_argument(
        "-o",
        "--output",
        required=True,
        metavar="PATH",
        help=f"a file that ends in {' or '.join(EXTENSIONS)}; with --lines, a folder",
    )
    parser.add_argument(
        "--kind",
        default="glb",
        choices=[extension[1:] for extension in EXTENSIONS],
        help="the kind of file that --lines writes (default: glb)",
    )
    parser.add_argument(
        "--listen", type=float, metavar="SECONDS", help="listening, after the text if there is any"
    )
    add_voice(parser)
    parser.add_argument("--audio", metavar="WAV", help="a recording of TEXT, to time it by")
    parser.add_argument(
        "--times",
        metavar="JSON",
        help="a file with your speech engine's word_times, letter_times or visemes for TEXT",
    )
    add_things(parser)
    add_acting(parser)
    add_output(parser, polish=False)
    add_json(parser)
    add_model(parser)


def run(options: argparse.Namespace) -> int:
    text = options.text or ""
    if (options.audio or options.times) and (options.voice or not text.strip()):
        raise KinesicError(
            "--audio and --times are those of one TEXT, in place of --voice. Give the words that "
            'are spoken, or in a sheet use a column "audio".'
        )
    if options.lines:
        return _perform_sheet(options, _Studio(options))
    if not text.strip() and options.listen is None:
        raise KinesicError(
            "The line is empty. Give the words that the character says, --listen or --lines."
        )
    path = Path(options.output)
    line = Line(0, "", text, options.character, audio=options.audio or "")
    _show(options, path, _Studio(options).perform(line, path), written=True)
    return 0


class _Studio:
    """Performs each line afresh, from standing at the origin, with the command's options."""

    def __init__(self, options: argparse.Namespace) -> None:
        self._options, self._library = options, Library(options.gestures)
        self._things = as_things(dict(options.thing))
        self._animator = inventor(load_model(options.model, settings(options), self._library))
        self._style, self._mood = as_style(options.style), as_mood(options.mood).name
        self._characters: dict[str, Character] = {}
        self._voice = cache(partial(voice_of, options))
        self._told: set[str] = set()
        if options.voice:
            self._voice(options.voice)

    def fingerprint(self, line: Line) -> str:
        """Return a digest of all that a line's file depends on."""
        options, character = self._options, self._character(line.character)
        given = self._things, options.fps, options.in_place, options.model, options.listen
        acting = line.mood or self._mood, self._style, options.seed, line.voice or options.voice
        return fingerprint(line, character, self._library, (*given, *acting))

    def is_final(self, played: dict[str, Any]) -> bool:
        """Say whether another run would do no better. What failed may yet succeed."""
        stood_in = self._animator and any(g["source"] == "fallback" for g in played["gestures"])
        return not (stood_in or any(note.startswith(VOICE_FAILED) for note in played["notes"]))

    def perform(self, line: Line, path: Path) -> dict[str, Any]:
        """Write a line's file, and return what a game needs to know of it."""
        options, character = self._options, self._character(line.character)
        check_output(options, path)
        # A writer's column of moods has words that are none of ours.
        mood, notes = mood_named(line.mood), list[str]()
        if line.mood and not mood:
            notes.append(f"{quote(line.mood)} is no mood, and is passed over.")
        # Nor is every line of a sheet recorded yet.
        if line.row and line.audio and not line.is_recorded:
            notes.append(f"There is no recording {line.audio}, so the line is played without.")
            line = replace(line, audio="")
        utterance = self._utterance(line)
        voice = None if utterance else line.voice or options.voice
        actor = Actor(
            animator=self._animator,
            library=self._library,
            things=self._things,
            deadline=_DEADLINE,
            character=None if path.suffix.lower() == ".json" else character,  # JSON suits any.
            # Each line comes at its own moment of the character's life, or all would sway alike.
            clock=lambda: _A_WHILE + zlib.crc32(line.text.encode(errors="replace")) % 3600,
            mood=mood or self._mood,
            style=self._style,
            seed=options.seed,
            voice=self._voice(voice) if voice else None,
        )
        start = actor.now()
        said = actor.perform_line(line.text, utterance=utterance) if line.text.strip() else None
        end = start + (said.clip.duration if said else 0.0)
        if options.listen is not None:
            end += actor.perform_listening(options.listen).duration
        clip = replace(actor.clip(start, end), name=path.stem)
        save(clip, path, character=character, fps=options.fps, in_place=options.in_place)
        sound = said.audio if said and voice else None
        if sound:
            write_whole(path.with_suffix(".wav"), sound.wav())
        gestures = said.gestures if said else ()
        lacking = self._lacking(character, clip, gestures) if character else []
        fields = "name", "word", "start", "stroke", "end", "source"
        return {
            "text": said.text if said else "",
            "duration": round(clip.duration, 3),
            "word_times": list(said.word_times if said else ()),
            "notes": [*notes, *(said.notes if said else ()), *lacking, *export_loss(clip, path)],
            "gestures": [{name: getattr(g, name) for name in fields} for g in gestures],
        } | ({"audio": path.with_suffix(".wav").name} if sound else {})

    def _utterance(self, line: Line) -> Utterance | None:
        times = None
        if self._options.times:
            from ..agents.voices.times_file import read_times

            times = read_times(self._options.times)
        return replace(times or Utterance(), audio=read_audio(line.audio)) if line.audio else times

    def _lacking(self, character: Character, clip: Clip, gestures: Sequence[Gesture]) -> list[str]:
        """Return what a character cannot show: of its body if cued, and of its face once."""
        face, cued = face_notes(character, clip), any(gesture.cue for gesture in gestures)
        notes = left_out(character, clip) if cued else [*doubts_about(character), *face]
        notes = [note for note in notes if note not in self._told]
        self._told.update(face)
        return notes

    def _character(self, file: str | None) -> Character | None:
        if file and file not in self._characters:
            self._characters[file] = load_character(file)
        return self._characters.get(file or "")


def _perform_sheet(options: argparse.Namespace, studio: _Studio) -> int:
    """Perform each line that has changed. One that fails does not stop the rest."""
    lines, folder, status = read_lines(options.lines, options.character), Path(options.output), 0
    paths = [folder / f"{line.name}.{options.kind}" for line in lines]
    check_output(options, paths[0])
    with Ledger(folder) as ledger:
        for line, path in zip(lines, paths, strict=True):
            try:
                made_from = studio.fingerprint(line)
                if played := ledger.current(path, made_from):
                    _show(options, path, played, written=False)
                    continue
                played = studio.perform(line, path)
                ledger.record(path, made_from if studio.is_final(played) else "", played)
                _show(options, path, played, written=True)
            except KinesicError as error:
                print(f"{options.lines}, line {line.row}: {error}", file=sys.stderr)
                status = 1
        for name in ledger.others(paths):
            print(f"{folder / name} is no longer in the sheet. It is left.", file=sys.stderr)
    return status


def _show(options: argparse.Namespace, path: Path, played: dict[str, Any], written: bool) -> None:
    lines = []
    if written:
        gestures = [f"{g['start']:.1f}-{g['end']:.1f} s: {g['name']}" for g in played["gestures"]]
        sound = [f"Its voice is in {played['audio']}."] if "audio" in played else []
        lines = [printable(f"  {line}") for line in (*gestures, *played["notes"], *sound)]
    report = Report(played, f"{played['duration']:.1f} s", lines)
    subject = f"{'Wrote' if written else 'Kept'} {path}"
    show(options, {"file": str(path), "written": written}, subject, report)
