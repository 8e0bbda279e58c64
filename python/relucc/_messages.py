"""The library's messages name the command line's flags. This gives them Python's spelling."""

import re
from collections.abc import Iterable

_WORD = r"[a-z_]+\d*"
# Each flag that takes a value: its argument, and the values that a message may put after it.
_ARGUMENTS = {
    "--dtype": ("dtype", r"b?float\d+|int\d+|tf32"),
    "--gates": ("gates", "lean|paper"),
    "--layout": ("layout", "dag|mlp"),
    "--optimize": ("optimize", "size|depth|none"),
    "--padding": ("padding", "zeros|circular|valid"),
    "--readout": ("readout", "exact|sign|argmax|nearest"),
    "--encoding": ("encoding", "bits|signs|numbers|one_hot"),
    "--conv": ("conv", ""),
    "--unknown": ("unknown", "refuse|zero"),
    "--tokens": ("tokens", "bits|values"),
    "--context": ("context", ""),
    "--cells": ("cells", ""),
    "--top": ("top", ""),
    "--steps": ("steps", ""),
    "--length": ("length", ""),
    "--start": ("start", ""),
    "--budget": ("budget", ""),
    "--fraction": ("fraction", ""),
    "--max-weight": ("max_weight", ""),
    "--reference": ("reference", ""),
    "-I": ("include", ""),
    "-D": ("defines", ""),
    "--param": ("parameters", ""),
    "--fix": ("fix", ""),
}
_TAKE_DICTS = ("-D", "--param", "--fix")
_PHRASES = {
    "--directed": "directed=True",
    "--last": "last=True",
    "--missing": "missing=True",
    "--patchable": "patchable=True",
    "--restore": "restore=True",
    "--simulate": "simulate=True",
    "compile --name-wires": "Circuit.name_wires()",
    "`relucc gates --list`": "dir(relucc.gates)",
}


def _any_of(texts: Iterable[str]) -> str:
    return "|".join(map(re.escape, texts))


# What is matched as `theirs` is the user's own text, and is passed over: the file that a line
# begins with, and whatever stands in quotes. A flag counts only as a word of its own.
_PARTS = re.compile(
    rf"""
    (?<![^\s(]) (?:
        (?P<phrase>{_any_of(_PHRASES)}) |
        (?P<flag>{_any_of(_ARGUMENTS)})
        (?:[ ](?P<value>[\w.@]+=[\w'-]+ | \w+(?=:) | \d+(?:\.\d+)? | [A-Z]+ | {_WORD}) (?![\w'-]))?
    ) (?=$|[\s,;:)]|\.(?:\s|$))
    | (?P<theirs>
        ^(?:\.{{0,2}}/.*? | [^'\n]*?\.[A-Za-z]\w*) (?::\d+)*:[ ]
        | (?<![^\s(]) (?: ['`].*?['`] | ".*?" ) (?=$|[\s,;:.)])
    )
    """,
    re.MULTILINE | re.VERBOSE,
)


def _respell(match: re.Match[str]) -> str:
    if match["theirs"]:
        return match["theirs"]
    if match["phrase"]:
        return _PHRASES[match["phrase"]]
    flag, value = match["flag"], match["value"]
    argument, choices = _ARGUMENTS[flag]
    if value is None:
        return f"{argument}="
    if re.fullmatch(choices, value):
        return f'{argument}="{value}"'
    if flag in _TAKE_DICTS:
        name, _, setting = value.partition("=")
        if setting:
            return f'{argument}={{"{name}": {setting}}}'
        if match.string.startswith(":", match.end()):
            return f'{argument}["{name}"]'
    elif not re.fullmatch(_WORD, value):
        return f"{argument}=[{value}]" if flag == "-I" else f"{argument}={value}"
    return f"{argument}= {value}"


def in_python_terms(message: str) -> str:
    """The message with `steps=T` for `--steps T`, and so on."""
    return _PARTS.sub(_respell, message)
