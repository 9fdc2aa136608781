import unicodedata

import pytest

from kinesic.agents.models import NoAnswer, Question, load_model

QUESTION = Question((), request="Saludá, por favor", format="full-deg")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize(
    "file",
    [
        "saludá-por-favor.json",
        "Saludá-Por-Favor.JSON",
        "Full-Deg/SALUDÁ-POR-FAVOR/1.Txt",
        unicodedata.normalize("NFD", "saludá-por-favor.json"),
    ],
)
def test_a_recording_is_found_however_it_was_saved(tmp_path, file, encoding):
    folder = tmp_path / "mis grabaciones é"
    (folder / file).parent.mkdir(parents=True)
    (folder / file).write_text('{"name": "adiós"}', encoding)
    assert load_model(f"recorded:{folder}").ask(QUESTION).text == '{"name": "adiós"}'


def test_a_file_in_a_folders_place_and_a_folder_in_a_files_are_no_answers(tmp_path):
    (tmp_path / "full-deg").touch()
    (tmp_path / "saludá-por-favor.json").mkdir()
    with pytest.raises(NoAnswer, match="Put one in"):
        load_model(f"recorded:{tmp_path}").ask(QUESTION)
