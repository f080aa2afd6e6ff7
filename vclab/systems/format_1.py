"""Rewriting the description of a format 1 file as format 2. The arrays stay as they are."""

from typing import Any

# Format 1 knew what a part was by the name of the field that held it.
KINDS = {"mixture": "mixture", "source": "mixture", "regressions": "regression", "si": "si-model"}
KINDS |= {"mixtures": "unit-mixtures", "classifier": "network", "codebook": "codebook"}
KINDS |= {"voice": "voice", "pitch": "pitch"}

# It had one class for each method. The paper's system was that class with these settings.
AS_PRINTED: dict[str, dict[str, Any]] = {
    "nmf": {
        **dict.fromkeys(["remove_lip_mean", "audio_neighbours", "flattening", "log_domain"], 0),
        **dict.fromkeys(["focus_when_clean", "exemplar_voicing"], False),
        **{"lip_step": 1, "mel_bands": None},
    },
    "joint-gmm": {"ensemble": 1, "phone_dimensions": 0, "exemplar_share": 0, "trusted_band": 1},
    "model-mapping": {"match": "spectrum"},
}
LEFT_OUT = {"nmf": {"audio_decay": 1.0, "focus_when_clean": False}}  # by the earliest files
IMPROVED = {"nmf": "context-nmf", "joint-gmm": "ensemble-gmm", "model-mapping": "posterior-mapping"}


def upgraded(old: dict[str, Any]) -> dict[str, Any]:
    """A model, or an SI model, that converts as it did."""
    if "unit_table" in old:
        return _tagged(old, "si-model")
    method, system = old["method"], dict(old["system"])
    settings = LEFT_OUT.get(method, {}) | system.pop("settings")
    is_printed = AS_PRINTED.get(method, {}).items() <= settings.items()
    is_printed &= settings.get("lip_weight", 1) is not None
    system = settings | _tagged(system, method if is_printed else IMPROVED[method])
    if method == "joint-gmm":
        system["regression"] = system["regressions"][0]
        settings["neighbours"] = 24
    if method == "model-mapping":
        settings["spread"] = "unit"
    if method == "neural-exemplar":
        settings["half_precision"] = False
    parts = {"method": method, "preset": old["preset"], "system": system}
    parts["settings"] = {"table": old["analysis"] | settings | old["rendering"]}
    parts["uses_lips"] = system.get("source_lips") is not None
    return {"table": parts | {"voice": _tagged(old["voice"], "voice")}}


def _tagged(part: Any, kind: str | None) -> Any:
    if isinstance(part, list):
        return [_tagged(item, kind) for item in part]
    if not isinstance(part, dict) or "array" in part:
        return part
    return {"kind": kind} | {name: _tagged(value, KINDS.get(name)) for name, value in part.items()}
