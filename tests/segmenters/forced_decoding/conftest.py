from tests.segmenters.models.conftest import one_thread  # noqa: F401
