import unicodedata

from kinesic.prompts.fine_tuning import index_key, read_descriptions


def test_an_index_matches_its_files_whichever_system_saved_it(tmp_path):
    table = "Clips\r\n;\r\nFile;Description\r\nMás\\Adiós.BVH;di\xa0adiós\r\n;\r\n"
    (tmp_path / "Index.CSV").write_bytes(unicodedata.normalize("NFD", table).encode("utf-16"))
    assert read_descriptions(tmp_path) == {"más/adiós.bvh": "di adiós"}
    assert index_key(unicodedata.normalize("NFD", "más/Adiós.bvh")) == "más/adiós.bvh"
