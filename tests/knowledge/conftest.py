import pytest


@pytest.fixture
def defaults(defaults):
    """No result may depend on this machine's speed, or on whether it has the embedding model."""
    return defaults | {"search": {"embeddings": "none", "wait_seconds": 60}}
