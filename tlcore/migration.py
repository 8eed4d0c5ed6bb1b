"""From format 1 of saved runs and models to format 2.

In format 1, PSF-MSTL and the rivals that share its factorisation kept the paper's constraint 6 unless told
otherwise, and the keys `psf-printed*` ran Eq. 20. A run's notes were strings, and its warnings stood apart.
"""

from typing import Any

_FACTORISATIONS = (
    "psf",
    "psf-guarded",
    "psf-merged",
    "psf-singles",
    "psf-singles-merged",
    "mst3l",
    "mcpc",
    "sda",
)
_WARNING = "Warning: "


def renamed(key: str) -> str:
    """Give a method's key as it is today, without regard to its reading."""
    today = key.replace("psf-printed", "psf")
    return today if today in _FACTORISATIONS else key


def upgrade_method(key: str) -> str:
    """Give the key that means today what a model's key meant in format 1."""
    return f"{key}/columns" if key in _FACTORISATIONS else renamed(key)


def upgrade_run(run: dict[str, Any]) -> None:
    """Bring a run's JSON from format 1 to format 2, in place."""
    facts = run["facts"]
    texts = [*facts.get("notes", []), *(_WARNING + text for text in facts.pop("warnings", []))]
    facts["notes"] = [
        {
            "level": "warning" if text.startswith(_WARNING) else "remark",
            "code": "",
            "text": text.removeprefix(_WARNING),
        }
        for text in texts
    ]
    settings = run["settings"]
    main = settings["method"]
    parameters = settings["parameters"]
    # The overlays took the main method's reading, if that was free to vary.
    shared = parameters.get("normalization", "columns") if main in _FACTORISATIONS else "columns"
    if main in _FACTORISATIONS:
        parameters["normalization"] = shared
    elif main == "psf-printed":  # which ignored the setting
        parameters.pop("normalization", None)

    def upgraded(key: str) -> str:
        if key == main or renamed(key) not in _FACTORISATIONS:
            return renamed(key)
        reading = shared if key in _FACTORISATIONS else "rows"
        is_plain = reading == parameters.get("normalization", "rows") == "rows"
        return renamed(key) if is_plain and renamed(key) != renamed(main) else f"{renamed(key)}/{reading}"

    settings["method"] = renamed(main)
    settings["against"] = [upgraded(key) for key in settings.get("against", [])]
    for part in ("scores", "rivals"):
        run[part] = {upgraded(key): value for key, value in run[part].items()}
