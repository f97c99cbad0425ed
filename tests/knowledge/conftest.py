import pytest


@pytest.fixture
def defaults(defaults):
    """No result may depend on whether this machine has the embedding model."""
    return defaults | {"search": {"embeddings": "none"}}
