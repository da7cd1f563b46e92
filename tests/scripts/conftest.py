import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
sys.path.insert(0, str(ROOT / "scripts"))


@pytest.fixture(scope="session")
def root():
    return ROOT


@pytest.fixture(scope="session")
def plot():
    def run(*arguments, **options):
        return subprocess.run([ROOT / "scripts/plot", *arguments], capture_output=True, text=True, **options)

    return run
