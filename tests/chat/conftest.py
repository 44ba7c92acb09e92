import pytest

from tests.chat import story as chat_story
from tests.support import story


@pytest.fixture
def provider(provider):
    provider.chat = lambda request: chat_story.reply(request.prompt) or story.reply(request.prompt)
    return provider
