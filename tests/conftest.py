import os
import signal
from pathlib import Path

import pytest
from hypothesis import settings

from tests.servers import s3_server, s3_url  # noqa: F401

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=50, database=None)
settings.load_profile("seeded")

# A shell's background job ignores Ctrl-C, and so would every command that a test starts and interrupts.
signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture(scope="session")
def shared():
    folder = Path(os.environ.get("PERTURB_SHARED", Path(__file__).parents[2] / "shared"))
    if not (folder / "samples").is_dir():
        pytest.skip("the real samples are absent: set PERTURB_SHARED to their folder")
    return folder


@pytest.fixture(scope="session")
def samples(shared):
    return shared / "samples"
