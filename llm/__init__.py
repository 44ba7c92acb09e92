"""The one way to call a model."""

from .gateway import Gateway, Prompt, Reply
from .models import ModelChoice, Models
from .replies import BadReply

__all__ = ["BadReply", "Gateway", "ModelChoice", "Models", "Prompt", "Reply"]
