"""A chat window without its browser: the requests of langchain-ai/agent-chat-ui, and how its SDK joins a stream."""

from uuid import uuid4

MODES = ["values", "messages-tuple", "custom"]


def text_of(message):
    content = message["content"]
    return content if isinstance(content, str) else " ".join(part["text"] for part in content if "text" in part)


class Window:
    """`screens` holds the texts of the messages on show after each event of the last run."""

    def __init__(self, client, graph, **settings):
        self._client, self.screens, self.history = client, [], []
        # Aegra refuses a second assistant with the same config.
        assistant = settings and client.assistants.create(graph, {"tags": [str(uuid4())]}, context=settings)
        self._assistant = assistant["assistant_id"] if assistant else graph
        self.thread = client.threads.create()["thread_id"]

    @property
    def messages(self):
        return self.history[0]["values"]["messages"] if self.history else []

    @property
    def texts(self):
        return list(map(text_of, self.messages))

    @property
    def form(self):
        """A pause is drawn only beneath a last message that is the assistant's."""
        assert self.messages[-1]["type"] == "ai"
        [pause] = self.history[0]["tasks"][-1]["interrupts"]
        [action], [config] = pause["value"]["action_requests"], pause["value"]["review_configs"]
        assert config["action_name"] == action["name"]
        return action["args"], config["allowed_decisions"]

    def say(self, text, *files):
        message = {"id": str(uuid4()), "type": "human", "content": [{"type": "text", "text": text}, *files]}
        self._run(input={"messages": [message]}, stream_subgraphs=True)

    def press(self, button, **fields):
        edited = {"edited_action": {"name": "any", "args": fields}} if fields else {}
        self._run(input={}, command={"resume": {"decisions": [{"type": button, **edited}]}})

    def regenerate(self):
        last = self.messages[-1]["id"]
        *_, first_seen = (
            state for state in self.history if any(one.get("id") == last for one in state["values"]["messages"])
        )
        self._run(first_seen["parent_checkpoint"], input=None, stream_subgraphs=True)

    def _run(self, checkpoint=None, **request):
        if checkpoint := checkpoint or (self.history and self.history[0]["checkpoint"]):
            request["checkpoint"] = {"checkpoint_id": checkpoint["checkpoint_id"], "checkpoint_ns": ""}
        shown, places, joined, self.screens = self.texts, {}, {}, []
        for part in self._client.runs.stream(self.thread, self._assistant, stream_mode=MODES, **request):
            kind = part.event.partition("|")[0]
            assert kind != "error", part.data
            if kind == "values" and "__interrupt__" not in part.data:
                shown = list(map(text_of, part.data.get("messages", [])))
            elif kind == "messages":
                # Whole messages too are joined to what came under their id, and keep their first place.
                key = part.data[0]["id"]
                joined[key] = joined.get(key, "") + text_of(part.data[0])
                place = places.setdefault(key, len(shown))
                assert place <= len(shown)
                shown = [*shown[:place], joined[key], *shown[place + 1 :]]
            self.screens.append(shown)
        self.history = self._client.threads.get_history(self.thread, limit=10)
