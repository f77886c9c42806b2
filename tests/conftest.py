import os
from pathlib import Path

import pandas as pd
import pytest
from hypothesis import settings

settings.register_profile("quick", derandomize=True, max_examples=60, deadline=None, database=None)
settings.register_profile("deep", max_examples=1500, deadline=None, database=None)
settings.load_profile(os.environ.get("HYPOTHESIS_PROFILE", "quick"))


@pytest.fixture(scope="session")
def reference_folder():
    folder = os.environ.get("CMWIDGET_REFERENCE_DATA")
    if not folder:
        pytest.skip("set CMWIDGET_REFERENCE_DATA to the folder of reference predictions")
    return Path(folder)


@pytest.fixture(scope="session")
def reference(reference_folder):
    return lambda name: pd.read_parquet(reference_folder / f"{name}.parquet")
