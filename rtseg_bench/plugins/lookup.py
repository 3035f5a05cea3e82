"""From what a user types after --segmenter to a spec."""

import importlib
import importlib.util
import inspect
import sys
from collections.abc import Callable
from contextlib import redirect_stdout
from functools import cache, reduce
from pathlib import Path
from types import ModuleType
from typing import Any

from rtseg_bench.core.errors import PLUG_IN_ERRORS, InputError, describe
from rtseg_bench.core.hashing import digest
from rtseg_bench.plugins.functions import (
    FunctionSegmenter,
    function_segmenter,
    options_for,
    parameters_of,
)
from rtseg_bench.plugins.options import Options
from rtseg_bench.plugins.registry import installed
from rtseg_bench.plugins.segmenter import Context, Segmenter, SegmenterSpec


def find_segmenter(name: str) -> SegmenterSpec:
    """A registered name, `file.py:function` or `package.module:Class.method`."""
    if ":" not in name:
        if name.endswith(".py"):
            raise InputError(f"name the function too, as in {name}:my_function")
        return installed().segmenters.get(name)
    location, _, attributes = name.rpartition(":")
    *owners, last = attributes.split(".")
    try:
        with redirect_stdout(sys.stderr):
            owner: Any = reduce(getattr, owners, _module(location))
        target = getattr(owner, last)
        if isinstance(target, SegmenterSpec):
            return target
        if inspect.isclass(target):
            raise TypeError(f"{last} is a class; name its method, as in {last}.segment")
        if inspect.isclass(owner) and inspect.isfunction(inspect.getattr_static(owner, last)):
            return _method_segmenter(name, owner, target)
        return function_segmenter(name, target)
    except PLUG_IN_ERRORS as error:
        raise InputError(f"cannot load the segmenter {name}: {describe(error)}") from error


def _module(location: str) -> ModuleType:
    if location.endswith(".py"):
        path = Path(location).expanduser().resolve()
        return _file_module(path, path.read_bytes())
    _search_last(Path.cwd())
    return importlib.import_module(location)


@cache
def _file_module(path: Path, source: bytes) -> ModuleType:
    """Loaded once for each state of the file, so that an edit shows in a running notebook."""
    spec = importlib.util.spec_from_file_location(f"_{path.stem}_{digest(str(path))[:8]}", path)
    if not (spec and spec.loader):
        raise ImportError(f"{path} is not a Python file")
    _search_last(path.parent)
    module = sys.modules[spec.name] = importlib.util.module_from_spec(spec)
    # Compiled here, since a .pyc can hide an edit made within the same second.
    exec(compile(source, path, "exec"), vars(module))
    return module


def _search_last(folder: Path) -> None:
    """Lets the user's code import its neighbours without shadowing installed packages."""
    if str(folder) not in sys.path:
        sys.path.append(str(folder))


def _method_segmenter(name: str, owner: type, method: Callable[..., Any]) -> SegmenterSpec:
    """Options go to the constructor where it names them, and otherwise to the method."""
    of_class, of_method = parameters_of(owner), parameters_of(method)[2:]
    method_takes_any = any(parameter.kind is parameter.VAR_KEYWORD for parameter in of_method)
    class_names, method_names = ({p.name for p in group} for group in (of_class, of_method))

    def build(options: Options, context: Context) -> Segmenter:
        for_class, for_method = {}, {}
        for key, value in options:
            if key in method_names or (method_takes_any and key not in class_names):
                for_method[key] = value
            if key in class_names or key not in for_method:
                for_class[key] = value
        return FunctionSegmenter(method.__get__(owner(**for_class)), for_method)

    return SegmenterSpec(name, build, options_for([*of_class, *of_method]))
