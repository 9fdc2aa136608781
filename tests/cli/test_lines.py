import unicodedata
from pathlib import Path

import pytest

from kinesic.cli.lines import read_lines
from kinesic.motion import KinesicError

SHEET = 'id,character,text,audio\nzoë,cast/zoe.glb,"Né, hier?",vo/1.wav\n,Bram,Café.,to do\n'


@pytest.fixture(autouse=True)
def beside_a_recording(monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    Path("vo").mkdir()
    Path("vo/1.wav").touch()


def lines(sheet):
    Path("l.csv").write_text(sheet, "utf-8")
    return [
        (each.name, each.text, each.character, each.audio) for each in read_lines("l.csv", None)
    ]


AS_SAVED = {
    "accents apart": unicodedata.normalize("NFD", SHEET),
    "backslashes": SHEET.replace("/", "\\"),
    "a path in quotes": SHEET.replace("vo/1.wav", '"""vo/1.wav"""'),
    "a recording without its extension": SHEET.replace("1.wav", "1"),
    "an id with one": SHEET.replace("zoë,", "zoë.WAV,"),
    "empty rows": SHEET + ",,,\n" * 300_000,
    "pasted together": SHEET.replace("\n,", "\nID,Character,Text,Audio\n,"),
    "numbered": "Line,id,character,Dialogue,audio\n7,"
    + SHEET.partition("\n")[2].replace("\n,", "\n8,,"),
}


@pytest.mark.parametrize("way", AS_SAVED)
def test_a_sheet_as_people_save_it_has_the_same_lines(way):
    first, second = lines(AS_SAVED[way])
    assert first == ("zoë", "Né, hier?", str(Path("cast/zoe.glb")), str(Path("vo/1.wav")))
    assert second == lines(SHEET)[1] and second[0].startswith("café-")


BAD = {
    'headed "text"': "id,words\na,Hello\n",
    "only numbers": "Line,Speech\n1,Hello\n",
    "has 0 lines": "id,text\n",
    "has 20,001 lines": "text\n" + "Oh.\n" * 20_001,
    "over 200,000 rows": "text\n" + "Oh.\n" * 200_001,
}


@pytest.mark.parametrize("message", BAD)
def test_a_bad_sheet_is_refused(message):
    with pytest.raises(KinesicError, match=message):
        lines(BAD[message])


def test_a_workbook_is_told_to_be_a_csv():
    with pytest.raises(KinesicError, match="as CSV"):
        read_lines("Lines.XLSX", None)
