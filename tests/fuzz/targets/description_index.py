from kinesic.prompts.fine_tuning import read_descriptions


def seeds():
    return [
        b'file,description\na.bvh,"wave, slowly"\n',
        b"Index\r\n\r\nDescription\tFile\r\nnod\tb\\c\r\n",
    ]


def read(data, folder):
    (folder / "index.csv").write_bytes(data)
    assert all(text == text.strip() for text in read_descriptions(folder).values())
