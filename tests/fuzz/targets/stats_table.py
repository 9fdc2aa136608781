import json

from kinesic.evals.report.plots import qq_plots
from kinesic.evals.statistics import analyse, verdict
from kinesic.evals.statistics.sheet import read_sheet

EXAMPLES = 100
CLEAN = "task,a,b,c\nwave,1.5,-2.25,3\nnod,1200.5,4,n/a\nbow,7,0.5,5%\nsit,3,1.75,0\nrun,2,2,1\n"


def seeds():
    german = f"Fehler;;\n\n{CLEAN.replace(',', ';').replace('.', ',')};;\nMittelwert;303,00;1,00\n"
    flags = 'a\tb\tid\n(%)\t(%)\t\n"yes"\tno\tx\n1\t0\ty\ntrue\t1\ty\n'
    return [CLEAN.encode(), german.encode(), flags.encode(), CLEAN.encode("utf-16")]


def read(data, folder):
    (folder / "table.csv").write_bytes(data)
    analysis = analyse(read_sheet(folder / "table.csv")[0])
    json.dumps([verdict(analysis), analysis.to_json()], allow_nan=False)
    assert '"nan"' not in qq_plots(analysis)
