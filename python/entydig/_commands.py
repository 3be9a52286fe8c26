"""Building and training, which store their results in files.

Each runs the command of its name in a process of its own. Ctrl-C thus ends it at once, and its
memory is returned.
"""

from __future__ import annotations

import os
import sys
from typing import Any

from ._model import Model, Path
from ._native import Error
from ._records import Records, json_lines

Option = Model | Path | float | bool | list[Path] | tuple[Path, ...] | None


def flags(options: dict[str, Option]) -> list[str]:
    words = []
    for name, value in options.items():
        flag = "--" + name.rstrip("_").replace("_", "-")
        if value is True:
            words.append(flag)
        elif isinstance(value, list | tuple):
            words.extend(word for item in value for word in flags({name: item}))
        elif isinstance(value, Model):
            words.append(f"{flag}={value._address}")
        elif value is not None and value is not False:
            words.append(f"{flag}={os.fspath(value) if isinstance(value, os.PathLike) else value}")
    return words


def run(command: list[str], inputs: tuple[Path | Records, ...], options: dict[str, Option]) -> str:
    """Returns what the command reports."""
    import subprocess
    import tempfile

    with tempfile.TemporaryDirectory() as folder:
        paths = []
        for number, given in enumerate(inputs, 1):
            if isinstance(given, str | os.PathLike):
                paths.append(os.fspath(given))
                continue
            paths.append(os.path.join(folder, f"records-{number}.jsonl"))
            with open(paths[-1], "w", encoding="utf-8") as file:
                file.write(json_lines(given))
        # Unlike `-m entydig`, this finds this very package, and nothing in the working folder.
        start = (
            "import sys; sys.path[:] = {!a}; from entydig.__main__ import main; sys.exit(main())"
        )
        package = os.path.dirname(os.path.dirname(__file__))
        search = [
            path for path in sys.path if isinstance(path, str) and path not in ("", os.getcwd())
        ]
        program = [sys.executable, "-c", start.format([*search, package])]
        done = subprocess.run(
            [*program, *command, *flags(options), "--", *paths],
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            encoding="utf-8",
            errors="replace",
        )
    report = done.stdout.replace(folder + os.sep, "").strip()
    if done.returncode:
        message = report.split("error: ", 1)[-1].split("\n\nUsage:")[0]
        raise Error(message or f"entydig {command[0]} ended with status {done.returncode}")
    return report


def warn_of(report: str, *signs: str) -> None:
    """What the command line would tell the user must not be lost."""
    import warnings

    lines = report.splitlines()
    start = next((at for at, line in enumerate(lines) if any(s in line for s in signs)), None)
    if start is not None:
        warnings.warn("\n".join(lines[start:]), stacklevel=3)


def setup(**options: Option) -> Model:
    """Builds the full model, or with `wordnet` and `name` a wordnet's, and returns it.

    The options are those of `entydig setup`; `--from` is spelled `from_`, and a list repeats one.
    """
    warn_of(run(["setup"], (), options), "no word vectors", "kipped")
    return Model(str(options.get("name") or "full"))


def add(*sources: Path | Records, name: str, model: Model | Path | None = None) -> Model:
    """Stores and returns a model that also knows your annotated corpora or profiles."""
    warn_of(run(["add"], sources, {"name": name, "model": model}), "kipped")
    return Model(name)


def train(what: str, *corpora: Path | Records, **options: Any) -> str:
    """Runs `entydig train` for "words", "pp", "rw", "svm" and so on, and returns its report.

    The options are the command's, with `_` for `-`. A `Tagger` made afterwards uses the result.
    """
    return run(["train", what], corpora, options)
