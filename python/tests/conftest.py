import entydig
import pytest
from support import write_saldo


@pytest.fixture(autouse=True)
def sandbox(tmp_path, monkeypatch):
    """An empty working folder and data folder."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("ENTYDIG_HOME", str(tmp_path / "home"))
    for name in ["ENTYDIG_MODEL", "ENTYDIG_MIRROR"]:
        monkeypatch.delenv(name, raising=False)
    return tmp_path


@pytest.fixture
def full(sandbox):
    """The tiny lexicon, set up as the model full."""
    write_saldo(sandbox / "saldo")
    return entydig.setup(from_="saldo", vectors=sandbox / "saldo" / "vectors.txt")


@pytest.fixture(params=["embedded", "full"])
def tagger(request):
    """With each kind of model, which is then the command's default too."""
    if request.param == "full":
        request.getfixturevalue("full")
    return entydig.Tagger()
