"""Whether a text is English, the only language that the models know."""

import re

_SAMPLE = 3000
_FEWEST_WORDS = 12
_WORD = re.compile(r"[^\W\d_]+")
# Words that other languages share, such as "a", "in" and "is", are in neither list.
_ENGLISH = re.compile(
    "the|of|and|to|with|that|this|these|for|from|by|are|were|we|our|which|be|been|has|have|it"
    "|its|not|can|than|their|using|between|on|at"
)
_FOREIGN = re.compile(
    "der|die|das|und|mit|von|ist|wir|eine?|nicht|den|zu|le|la|les|des|du|une?|est|dans|pour|nous"
    "|de|el|los|las|del|que|en|una|por|para|con|se|uma|não|da|dos|em|il|di|che|della|per|het|een"
    "|van|och|att|og|på|się|jest|na|ve|bir|bu|ile|dan|yang|untuk|ja"
)


def looks_english(text: str) -> bool:
    """Judge by the script and the commonest words of a sample. Too short a text passes."""
    start = max(0, (len(text) - _SAMPLE) // 2)
    words = _WORD.findall(text[start : start + _SAMPLE].lower())
    letters = "".join(words)
    if sum(letter > "\u024f" for letter in letters) > max(len(letters) * 0.3, 5):
        return False
    if len(words) < _FEWEST_WORDS:
        return True
    english = sum(1 for word in words if _ENGLISH.fullmatch(word))
    foreign = sum(1 for word in words if _FOREIGN.fullmatch(word))
    return english >= foreign and (len(words) < 50 or english >= len(words) * 0.04)
