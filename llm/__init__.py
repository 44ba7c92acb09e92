"""The one way to call a model."""

from .call import Prompt, Reply
from .faults import ToolsRefused
from .gateway import Gateway
from .models import ModelChoice, Models
from .replies import BadReply

__all__ = ["BadReply", "Gateway", "ModelChoice", "Models", "Prompt", "Reply", "ToolsRefused"]
