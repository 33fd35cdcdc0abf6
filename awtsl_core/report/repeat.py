"""Three ways to repeat a run: a command, Python, and a run file."""

import csv
import io
import json
import shlex
from pathlib import Path

from awtsl_core.errors import InputError
from awtsl_core.experiments.experiment import Experiment
from awtsl_core.experiments.result import Result
from awtsl_core.runtime.cache import digest

FORMAT, VERSION = "awtsl-run", 1


def command(experiment: Experiment) -> str:
    """For a POSIX shell."""
    emotions = io.StringIO()
    csv.writer(emotions, lineterminator="").writerow(experiment.emotions)
    options = [
        (name, getattr(experiment, name)) for name in ("method", "features", "normalize", "classifier", "protocol")
    ]
    options += [("emotions", emotions.getvalue()), ("seed", str(experiment.seed)), ("max-clips", experiment.max_clips)]
    options += [("set", f"{name}={value}") for name, value in experiment.params.items()]
    options += [("selected-by", experiment.selected_by), ("search-id", experiment.search_id)]
    corpora = [f"./{name}" if name.startswith("-") else name for name in (*experiment.source, experiment.target)]
    words = ["awtsl", "run", *corpora]
    for name, value in options:
        if value:
            words += [f"--{name}={value}"] if str(value).startswith("-") else [f"--{name}", str(value)]
    return shlex.join(words)


def python(experiment: Experiment) -> str:
    settings = "".join(f"    {name}={value!r},\n" for name, value in experiment.to_dict().items() if value != "")
    return (
        f"from awtsl_core import Experiment, run\n\nresult = run(Experiment(\n{settings}))\nprint(result.predicted)\n"
    )


def predictions_digest(result: Result) -> str:
    return digest(result.predicted)


def run_file(result: Result, experiment: Experiment | None = None) -> str:
    """JSON. `experiment` stands in for the result's own, to name the same corpora in another way."""
    settings = (experiment or result.experiment).to_dict()
    search_id = settings.pop("search_id", "")  # goes at the top, where every reader of version 1 allows a new key
    content = {
        "format": FORMAT,
        "version": VERSION,
        "experiment": settings,
        "selected_by": result.selected_by,
        "search_id": search_id,
        "predictions_digest": predictions_digest(result),
    }
    return json.dumps(content, indent=2, ensure_ascii=False) + "\n"


def read_run_file(path: Path) -> tuple[Experiment, str]:
    """The experiment, and the digest of the predictions that it gave.

    Raises:
        InputError: It is not a run file, or it is from a later release.
    """
    try:
        content = json.loads(path.read_bytes())
        if content["format"] != FORMAT:
            raise KeyError("format")
        if content["version"] > VERSION:
            raise InputError(f"{path.name} is a run file of version {content['version']}; upgrade awtsl to open it.")
        experiment = Experiment(**content["experiment"], search_id=content.get("search_id", ""))
        return experiment, content.get("predictions_digest", "")
    except InputError:
        raise
    except (OSError, ValueError, LookupError, TypeError, AttributeError):
        raise InputError(f"{path} is not a run file; give a source and a target, or a file that awtsl saved.") from None
