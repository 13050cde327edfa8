import pytest

from chat_server import ChatServer


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    """No test sees the user's data or key."""
    monkeypatch.setenv("LMM3DP_HOME", str(tmp_path))
    monkeypatch.delenv("OPENAI_API_KEY", raising=False)
    monkeypatch.delenv("OPENAI_BASE_URL", raising=False)
    return tmp_path


@pytest.fixture
def server(home, monkeypatch):
    with ChatServer() as server:
        monkeypatch.setenv("OPENAI_BASE_URL", server.url)
        yield server
