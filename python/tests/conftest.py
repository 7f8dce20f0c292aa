import os
import tempfile

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, database=None, deadline=None, max_examples=60)
settings.load_profile("seeded")
os.environ["TERALIFE_CACHE"] = os.path.join(tempfile.gettempdir(), "teralife-python-tests")


@pytest.fixture(params=["cpu", "gpu"])
def engine(request):
    return request.param


@pytest.fixture(autouse=True)
def _in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
