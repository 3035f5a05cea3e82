import os

import pytest

from rtseg_bench import Runner
from tests.segmenters.prompted.chat_server import ChatServer


@pytest.fixture(autouse=True)
def _no_account(monkeypatch):
    for name in [name for name in os.environ if name.startswith("OPENAI_")]:
        monkeypatch.delenv(name)


@pytest.fixture
def server():
    with ChatServer() as running:
        yield running


@pytest.fixture
def prompted(server):
    def build(cache=None, **options):
        return Runner("prompted", {"base_url": server.url, "labels": "rf"} | options, cache)

    return build


@pytest.fixture
def flags(server, tmp_path, monkeypatch):
    monkeypatch.setenv("RTSEG_BENCH_CACHE", str(tmp_path / "cache"))
    return "-s", "prompted", "--set", f"base_url={server.url}"
