"""Starting Ray on this machine, or joining a cluster."""

import logging
import os
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, redirect_stdout
from importlib.util import find_spec
from unittest.mock import patch

from rtseg_bench.core.errors import InputError, describe

LOCAL = "local"
_QUIET = {"RAY_BACKEND_LOG_LEVEL": "fatal", "RAY_DATA_LOG_LEVEL": "CRITICAL"}
_NO_STATISTICS = {"RAY_USAGE_STATS_ENABLED": "0"}
# Despite its name this holds on Linux too. Without it Ray swaps 127.0.0.1 for the address that
# reaches 8.8.8.8, and listens there.
_LOOPBACK_ONLY = {"RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0"}


@contextmanager
def connected(address: str) -> Iterator[None]:
    if find_spec("ray") is None:
        raise InputError("--ray needs Ray: in the clone, pip install '.[ray]'")
    variables = _QUIET | os.environ | _NO_STATISTICS | (_LOOPBACK_ONLY if address == LOCAL else {})
    # Ray reports a lost worker on standard output, where the results go.
    with patch.dict(os.environ, variables), redirect_stdout(sys.stderr):
        import ray

        try:
            with ExitStack() as stack:
                settings = _local_settings(stack) if address == LOCAL else {}
                ray.init(address, logging_level=logging.ERROR, log_to_driver=False, **settings)  # type: ignore[arg-type]
        except (ConnectionError, RuntimeError, ValueError, ImportError) as error:
            raise InputError(f"cannot use Ray at {address}: {describe(error)}") from error
        try:
            yield
        finally:
            ray.shutdown()


def _local_settings(stack: ExitStack) -> dict[str, object]:
    # Ray reads the variable on import, which may have happened already.
    stack.enter_context(patch("ray._private.ray_constants.ENABLE_RAY_CLUSTER", False))
    # With the dashboard and usage statistics off, Ray still starts their process, which asks the
    # clouds' metadata addresses where it runs. No setting prevents that.
    stack.enter_context(patch("ray._private.node.Node.start_api_server"))
    return {"_node_ip_address": "127.0.0.1", "include_dashboard": False}
