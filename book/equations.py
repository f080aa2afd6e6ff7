"""TeX as MathML. Browsers draw that themselves, so equations need no script from the network."""

import re

from latex2mathml.converter import convert

# What the converter does not know or draws badly, in terms that it handles.
SPELLINGS = {
    r"\\operatorname\*?\{arg(?:\\,| )?(max|min)\}": r"\\arg\\\1",
    r"\\arg\s*\\(max|min)_(\{[^{}]*\}|\\[a-zA-Z]+|\w)": r"\\underset{\2}{\\text{arg \1}}",
    r"\\arg(?![a-zA-Z])": r"\\operatorname{arg}",
    r"\\Big\|(.*?)\\Big\|": r"\\left|\1\\right|",
    r"\\(log|ln|exp)(?=[\s\\])": r"\\,\\\1\\,",
    r"\\(begin|end)\{aligned\}": r"\\\1{align*}",
    r"\\(mathcal|mathbb|mathbf|boldsymbol) *(\\[a-zA-Z]+|\w)": r"\\\1{\2}",
}
UNCONVERTED = re.compile(r"\\[a-zA-Z]+|<mi>&</mi>|<mo />")


def mathml(tex: str, display: str) -> str:
    """Raises ValueError if any of the TeX would reach the reader raw."""
    known = tex
    for pattern, spelling in SPELLINGS.items():
        known = re.sub(pattern, spelling, known)
    markup = convert(known, display=display)
    if raw := UNCONVERTED.search(markup):
        raise ValueError(f"{raw[0]} would be left in the page by: {tex}")
    return markup
