import pytest


@pytest.fixture(
    params=["gpt-6-sol", "gpt-5.6-sol", "claude-sonnet-5-6"], ids=["chat", "responses", "anthropic"]
)
def name(request):
    """A model on each of the three APIs."""
    return request.param
