"""Settings of the chat graph. It has those of research too, and hands them on to its background tasks."""

from pydantic import BaseModel, ConfigDict, Field
from pydantic.json_schema import SkipJsonSchema

from .fields import Names
from .research import ResearchSettings

# Nobody is there to review a background task's plan, and each task has a thread of its own.
NOT_IN_CHAT = {"review_plan": False, "clarify": False, "follow_up": False}


class ChatSettings(ResearchSettings):
    """A budget holds for each turn, and for each background task."""

    review_plan: SkipJsonSchema[bool] = Field(False, description="Not used in chat.")
    clarify: SkipJsonSchema[bool] = Field(False, description="Not used in chat.")
    follow_up: SkipJsonSchema[bool] = Field(False, description="Not used in chat.")

    user_id: str | None = Field(
        None, min_length=1, description="Whose memory to use. On a server with authentication this is ignored."
    )
    memory_mode: bool = Field(True, description="Recall from the user's memory, and add to it.")
    share_local_turns: bool = Field(False, description="Recall for hosted models what one on loopback remembered.")
    planner_keywords: Names = Field(
        ["plan", "step by step", "steps to", "roadmap", "strategy", "break down", "计划", "計画"],
        description="Words in a message that start the planner.",
    )
    summarizer_threshold: int = Field(500, ge=1, description="Characters of a message that start the summarizer.")
    history_tokens: int = Field(8_000, ge=100, description="History sent word for word; what is older is summarized.")
    recall_tokens: int = Field(1_000, ge=100, description="Allowance for what is recalled from memory.")
    findings_tokens: int = Field(4_000, ge=100, description="Allowance for the findings of earlier research.")
    kept_messages: int = Field(100, ge=2, description="Summarized messages beyond this many leave, except pastes.")
    native_tools: bool = Field(True, description="Use the model's tool calls. Off: ask for tools in JSON.")
    max_tool_rounds: int = Field(3, ge=0, description="Most rounds of tool calls in a turn.")
    helper_tokens: int = Field(40_000, ge=1, description="Most tokens, in plus out, for one helper.")
    helper_timeout: float = Field(300, gt=0, description="Seconds that one helper may take.")

    max_tasks: int = Field(10, ge=1, description="Most unfinished background tasks in a conversation.")
    parallel_tasks: int = Field(2, ge=1, description="Most background tasks that a conversation runs at once.")
    task_timeout: float = Field(3600, gt=0, description="Seconds that one background task may run.")
    duplicate_overlap: float = Field(0.5, gt=0, le=1, description="Word overlap that makes a task a near duplicate.")

    primary_model: str | None = Field(None, description="Model that talks to the user.")
    planner_model: str | None = Field(None, description="Model that drafts a plan.")
    summarizer_model: str | None = Field(None, description="Model that keeps the running summary.")
    reasoner_model: str | None = Field(None, description="Model for an independent reasoning pass.")
    primary_effort: str | None = Field(None, description="Reasoning effort of the primary agent.")
    planner_effort: str | None = Field(None, description="Reasoning effort of the planner.")
    summarizer_effort: str | None = Field(None, description="Reasoning effort of the summarizer.")
    reasoner_effort: str | None = Field(None, description="Reasoning effort of the reasoner.")


class EmbeddingOptions(BaseModel):
    """The operator's choice of embeddings for memory and folders."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    embedding_model: str | None = Field(None, description="Embedding model at an OpenAI-compatible endpoint.")
    embedding_url: str | None = Field(None, description="That endpoint, if it is not the chat model's.")
    local_embeddings: str | None = Field(
        None, description="An ONNX embedding model to run here: a folder, or a Hugging Face name to download once."
    )
