from kinesic.motion.disk import decode
from kinesic.motion.intent import check_expectations
from support.clips import document

CLIP = document(1.0, right_shoulder__flexion=120, right_elbow__flexion=60).clip()


def seeds():
    return [
        b"index near nose within 5 cm for 0.5 s\nhands above top_of_head then hands below hips\n",
        b"elbow circles 2+ times by 4 cm while hand near shoulder or never head.turn above 20\n",
        b"right_arm points at [0.3, 1.5, 2] within 25 deg\ntrunk points up and left at the end\n",
        b"hand oscillates sideways 2-4 times by 3\nfeet take 3 steps\nhips returns within 12\n",
        b"hand meets other_hand 3 times\nalways head above hips\nhead stays still\n",
    ]


def read(data, folder):
    for verdict in check_expectations(CLIP, decode(data, "The input")):
        assert "nan" not in verdict.detail.split()
