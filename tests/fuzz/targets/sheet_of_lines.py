from kinesic.cli.lines import read_lines


def seeds():
    return [
        b'id,character,text\nhello,Mara,"[gesture: wave] Hello, there!"\nbye,hero.glb,Farewell.\n',
        b"Act one\r\n\r\nKey;Dialogue\r\n1;Yes.\r\n;\r\n2;No.\r\n",
        b"File\tLine\tMood\tWAV\tVoice\na.wav\tSo.\tsad\tvo\\a.wav\t\n\tOh.\t\tvo_2\tpiper:x\n",
    ]


def read(data, folder):
    (folder / "lines.csv").write_bytes(data)
    for line in read_lines(str(folder / "lines.csv"), None):
        assert line.text
        assert (folder / f"{line.name}.glb").resolve().parent == folder.resolve()
