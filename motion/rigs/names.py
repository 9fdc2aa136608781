"""What a node's name says, in any tool's dialect: a side, a part of the body, or a helper."""

import re
import unicodedata
from functools import lru_cache
from typing import NamedTuple

_WORDS = {
    "hips": "hips pelvis",
    "spine": "spine back abdomen waist torso chest",
    "neck": "neck",
    "head": "head",
    "eye": "eye",
    "jaw": "jaw",
    "collar": "clavicle clav collar collarbone scapula",
    "shoulder": "shoulder shldr",
    "arm": "arm",
    "upperarm": "upperarm uparm armupper humerus bicep",
    "forearm": "forearm lowerarm lowarm loarm armlower elbow radius",
    "hand": "hand wrist fist",
    "hip": "hip",
    "thigh": "thigh upperleg upleg legupper femur",
    "leg": "leg",
    "shin": "shin calf knee lowerleg lowleg loleg leglower tibia",
    "foot": "foot ankle",
    "toes": "toe toes toebase ball",
    "Thumb": "thumb",
    "Index": "index",
    "Middle": "middle mid",
    "Ring": "ring",
    "Little": "little pinky pinkie",
}
_PARTS = {word: part for part, words in _WORDS.items() for word in words.split()}
FINGERS = ("Thumb", "Index", "Middle", "Ring", "Little")
TRUNK_PARTS = ("hips", "spine", "neck", "head")

_SIDES = {"l": "left", "left": "left", "lf": "left", "r": "right", "right": "right", "rt": "right"}
_HELPER_WORDS = (
    "ik fk twist roll pole target ctrl control mch tweak helper share slot socket assimp end nub "
    "tip leaf site top lid brow lash"
)
_HELPERS = frozenset(_HELPER_WORDS.split())
_OTHER_WORDS = (
    "mixamorig upper lower finger metacarpal proximal intermediate distal base bend joint in"
)
_VOCABULARY = frozenset([*_PARTS, *_SIDES, *_HELPERS, *_OTHER_WORDS.split()])
_LONGEST_WORD = max(map(len, _VOCABULARY))
_TOKEN = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+")
_BIPED_FINGER = re.compile(r"finger[ _]?([0-4])\d?$", re.IGNORECASE)

_DEFORMING = re.compile(r"(?<![a-z])def(?![a-z])", re.IGNORECASE)
_APPENDAGE_WORDS = (
    "ear hair ponytail pigtail braid tail wing feather horn antler antenna tentacle skirt cape "
    "cloak scarf ribbon breast"
)
_APPENDAGES = frozenset(_APPENDAGE_WORDS.split())

# MikuMikuDance's names, and their like in Chinese. There 足 alone is the whole leg.
_TRANSLATIONS = {
    "left": "左",
    "right": "右",
    "hips": "下半身 腰 骨盤 骨盆",
    "spine": "上半身 背骨 脊椎",
    "neck": "首 脖子 颈",
    "head": "頭 头",
    "eye": "目 眼",
    "jaw": "顎 あご",
    "collar": "肩 鎖骨 锁骨",
    "arm": "腕",
    "upperarm": "上腕 上臂 大臂",
    "forearm": "ひじ ヒジ 肘 前腕 前臂 小臂",
    "hand": "手首 手腕 手",
    "thigh": "足 太もも 太腿 大腿",
    "shin": "ひざ ヒザ 膝 すね 小腿",
    "foot": "足首 脚踝",
    "toes": "つま先 爪先 足先 脚趾",
    "thumb": "親指 拇指",
    "index": "人指 人差指 人差し指 食指",
    "middle": "中指",
    "ring": "薬指 无名指",
    "little": "小指",
    "twist": "捩",
    "tip": "先",
    "helper": "ダミー キャンセル 補助 両目 袖 胸",
    "ear": "耳",
    "hair": "髪",
    "tail": "尻尾 しっぽ",
    "wing": "羽 翼",
    "skirt": "スカート",
}
_ENGLISH = {word: english for english, words in _TRANSLATIONS.items() for word in words.split()}
_FOREIGN = re.compile("|".join(sorted(_ENGLISH, key=len, reverse=True)))
_MMD_DEFORMING = re.compile(r"(?:足|ひざ|足首)D|足先EX")
"""The copies of the legs' bones, which carry the weights where a model has them."""
_MMD_HELPER = re.compile(r"(?<=肩)[PC]")


class Meaning(NamedTuple):
    side: str | None
    part: str | None
    """A key of `_WORDS`."""
    helper: bool
    """Whether it is a control, a twist bone or a tip, rather than the part itself."""


@lru_cache(maxsize=4096)
def meaning(name: str) -> Meaning:
    """Read a name such as "mixamorig:LeftForeArm", "DEF-shin.R", "Bip01 L Calf" or "lfemur"."""
    name = _own_part(name)
    tokens = [word for token in _tokens(name) for word in _unglue(token) or [token]]
    side = next((_SIDES[token] for token in reversed(tokens) if token in _SIDES), None)
    words = [token for token in tokens if token not in _SIDES]
    helper = name.startswith("__") or not _HELPERS.isdisjoint(words)

    pairs = [_PARTS.get(a + b) for a, b in zip(words, words[1:], strict=False)]  # noqa: RUF007
    # The last word is the most exact: "LeftHandIndex1", "torso_head".
    parts = [part for part in [*map(_PARTS.get, words), *pairs] if part]
    part = next((p for p in parts if p in FINGERS), parts[-1] if parts else None)
    if part in FINGERS and "toes" in parts:
        part = None
    if part in (None, "hand") and (numbered := _BIPED_FINGER.search(name)):
        part = FINGERS[int(numbered[1])]
    return Meaning(side, "hips" if part == "hip" and not side else part, helper)


def deforms(name: str) -> bool:
    """Return whether a name marks, among several copies of a bone, the one that moves the mesh."""
    return bool(_DEFORMING.search(name := _own_part(name)) or _MMD_DEFORMING.search(name))


def is_appendage(name: str) -> bool:
    """Return whether a name is that of an ear, a wing, hair or the like, which is no limb."""
    return not _APPENDAGES.isdisjoint(token.removesuffix("s") for token in _tokens(_own_part(name)))


def _own_part(name: str) -> str:
    """Return a name without its namespace, and with full-width letters as plain ones."""
    return re.split(r"[:|]", unicodedata.normalize("NFKC", name[-200:]))[-1]


def _tokens(name: str) -> list[str]:
    english = _FOREIGN.sub(lambda word: f" {_ENGLISH[word[0]]} ", _MMD_HELPER.sub(" helper", name))
    return [token.lower() for token in _TOKEN.findall(english)]


@lru_cache(maxsize=4096)
def _unglue(token: str) -> tuple[str, ...]:
    """Split what was written without a break, as "lfemur" or "lefthandindex", into known words."""
    if token in _VOCABULARY:
        return (token,)
    for size in range(min(len(token) - 1, _LONGEST_WORD), 0, -1):
        if token[:size] in _VOCABULARY and (rest := _unglue(token[size:])):
            return (token[:size], *rest)
    return ()
