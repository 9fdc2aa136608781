from kinesic.evals.transitions.movements import read_list

CLEAN = 'movement,file,start,end\njump,16_01,61,90\n"walk, back",cmu/09_12.bvh,"1,020",1050.0\n'


def seeds():
    return [
        CLEAN.encode(),
        b"Cuts\r\n\r\nEnd;Start;File;Movement\r\n9;3;a.bvh;nod\r\n9;3;;Total\r\n",
    ]


def read(data, folder):
    (folder / "list.csv").write_bytes(data)
    for row in read_list(str(folder / "list.csv")):
        assert 0 <= row.start <= row.end
        row.is_in("cmu/16_01.bvh")
