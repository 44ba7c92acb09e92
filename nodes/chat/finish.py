"""The last node, after the user has the reply: remember the turn, drop summarized messages and add up the usage."""

from functools import partial
from typing import Any

from langchain_core.messages import RemoveMessage

from ...runtime.events import RunFinished, emit
from ...runtime.graph import is_nested
from ...runtime.pool import WorkerResult, WorkerType
from ...runtime.usage import summarize
from .background.tasks import summary_of, worth_listing
from .conversation import Assistant, Conversation
from .helpers import conversation_of, delegate
from .history import folded_count, folded_pastes, request_message, request_of, turn_key
from .indexer import index_turn
from .links import links_given
from .primary import budget_of, charges_of
from .state import ChatState

_MOST_EARLIER_LINKS = 200


async def finish(state: ChatState, assistant: Assistant) -> dict[str, Any]:
    conversation, status = conversation_of(state, assistant), state["status"] or "complete"
    indexed = [await _remember(state, conversation)] if conversation.remembers and state["turn"]["request_id"] else []
    update: dict[str, Any] = {
        "status": status,
        "worker_results": indexed,
        "usage": summarize([*charges_of(state), *(charge for result in indexed for charge in result["charges"])]),
        "tasks": [summary_of(task) for task in worth_listing(await conversation.tasks.all())],
    }
    surplus = min(folded_count(state), len(state["messages"]) - conversation.settings.kept_messages)
    # With no thread of its own, the history is the caller's, and the summary will not be there next turn.
    if surplus > 0 and conversation.checkpointer and not is_nested():
        oldest = state["messages"][:surplus]
        kept = set({message.text: message.id for message in oldest if message.type == "system"}.values())
        if pastes := folded_pastes(state):
            # The last message that was summarized shows that those before it were too.
            kept |= {state["summary"]["through"], *(paste.id for paste in pastes)}
        update["messages"] = [RemoveMessage(str(message.id)) for message in oldest if message.id not in kept]
        if (links := links_given(state, oldest)) != state.get("earlier_links", []):
            update["earlier_links"] = links[-_MOST_EARLIER_LINKS:]
    emit(RunFinished(type="run_finished", run_id=state["run_id"], status=status))
    return update


async def _remember(state: ChatState, conversation: Conversation) -> WorkerResult:
    # A cited reply is left out: its sources are in memory already, in words that can be cited again.
    reply = state["response"] if state["status"] == "complete" and not state["sources"] else ""
    work = partial(index_turn, conversation, turn_key(request_message(state)), request_of(state), reply)
    return await delegate(conversation, WorkerType.INDEXER, work, state["run_id"], budget_of(state, conversation))
