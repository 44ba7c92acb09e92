"""A reply in each model API's own format, whole or as the events of a stream."""

import json


def _pieces(text):
    return [text[start : start + 24] for start in range(0, len(text), 24)]


def _named_events(events):
    return [f"event: {event['type']}\ndata: {json.dumps(event)}\n\n" for event in events]


def _calls(reply):
    return [(call["id"], call["function"]["name"], call["function"]["arguments"]) for call in reply.tool_calls]


def chat_completions(request, reply):
    read, written = request.billed
    usage = {"prompt_tokens": read, "completion_tokens": written, "total_tokens": read + written}
    head = {"id": "chat-1", "created": 0, "model": reply.model or request.body.get("model")}
    indexed = [{"index": index, **call} for index, call in enumerate(reply.tool_calls)]
    calls, finish = {"tool_calls": indexed} if indexed else {}, reply.finish_reason
    if not request.body.get("stream"):
        choice = {"index": 0, "message": {"role": "assistant", "content": reply.text, **calls}, "finish_reason": finish}
        return {**head, "object": "chat.completion", "choices": [choice], "usage": usage}
    chunks = [{"choices": [{"index": 0, "delta": {"role": "assistant", "content": p}}]} for p in _pieces(reply.text)]
    chunks.append({"choices": [{"index": 0, "delta": {"role": "assistant", **calls}, "finish_reason": finish}]})
    chunks.append({"choices": [], "usage": usage})
    events = [json.dumps({**head, "object": "chat.completion.chunk", **chunk}) for chunk in chunks]
    return [f"data: {event}\n\n" for event in [*events, "[DONE]"]]


def responses(request, reply):
    read, written = request.billed
    output = [
        {"type": "message", "id": f"msg_{phase}", "role": "assistant", "status": "completed", "phase": phase}
        | {"content": [{"type": "output_text", "text": text, "annotations": []}]}
        for phase, text in (("commentary", reply.commentary), ("final_answer", reply.text))
        if text
    ]
    output += [
        {"type": "function_call", "id": f"fc_{key}", "call_id": key, "name": name, "arguments": arguments}
        for key, name, arguments in _calls(reply)
    ]
    cut_off = reply.finish_reason == "length"
    response = {
        "id": "resp_1",
        "object": "response",
        "created_at": 0,
        "model": request.body["model"],
        "status": "incomplete" if cut_off else "completed",
        "incomplete_details": {"reason": "max_output_tokens"} if cut_off else None,
        "output": output,
        "usage": {"input_tokens": read, "output_tokens": written, "total_tokens": read + written},
    }
    if not request.body.get("stream"):
        return response
    events = [{"type": "response.created", "response": {**response, "status": "in_progress", "output": []}}]
    for index, item in enumerate(output):
        place = {"output_index": index, "item_id": item["id"]}
        if item["type"] == "message":
            events.append({"type": "response.output_item.added", **place, "item": {**item, "content": []}})
            deltas = _pieces(item["content"][0]["text"])
            events += [{"type": "response.output_text.delta", **place, "content_index": 0, "delta": d} for d in deltas]
        else:
            events.append({"type": "response.output_item.added", **place, "item": {**item, "arguments": ""}})
            events.append({"type": "response.function_call_arguments.delta", **place, "delta": item["arguments"]})
        events.append({"type": "response.output_item.done", **place, "item": item})
    return _named_events([*events, {"type": f"response.{response['status']}", "response": response}])


def anthropic(request, reply):
    (read, written), (cached, stored) = request.billed, reply.cache
    usage = {
        "input_tokens": read - cached - stored,
        "output_tokens": written,
        "cache_read_input_tokens": cached,
        "cache_creation_input_tokens": stored,
        "cache_creation": {"ephemeral_5m_input_tokens": stored, "ephemeral_1h_input_tokens": 0},
    }
    reasons = {"stop": "end_turn", "length": "max_tokens", "tool_calls": "tool_use"}
    ending = {"stop_reason": reasons.get(reply.finish_reason, reply.finish_reason), "stop_sequence": None}
    blocks = [{"type": "text", "text": reply.text}] if reply.text else []
    blocks += [{"type": "tool_use", "id": k, "name": name, "input": json.loads(a)} for k, name, a in _calls(reply)]
    message = {"id": "msg_1", "type": "message", "role": "assistant", "model": request.body["model"], "usage": usage}
    if not request.body.get("stream"):
        return {**message, "content": blocks, **ending}
    events = [{"type": "message_start", "message": {**message, "content": [], "stop_reason": None}}]
    for index, block in enumerate(blocks):
        if block["type"] == "text":
            empty, deltas = {"text": ""}, [{"type": "text_delta", "text": piece} for piece in _pieces(block["text"])]
        else:
            empty, deltas = {"input": {}}, [{"type": "input_json_delta", "partial_json": json.dumps(block["input"])}]
        events.append({"type": "content_block_start", "index": index, "content_block": {**block, **empty}})
        events += [{"type": "content_block_delta", "index": index, "delta": delta} for delta in deltas]
        events.append({"type": "content_block_stop", "index": index})
    return _named_events(
        [*events, {"type": "message_delta", "delta": ending, "usage": usage}, {"type": "message_stop"}]
    )


def gemini(request, reply):
    read, written = request.billed
    reasons = {"stop": "STOP", "length": "MAX_TOKENS", "tool_calls": "STOP"}
    calls = [{"functionCall": {"name": name, "args": json.loads(given)}} for _, name, given in _calls(reply)]

    def event(parts, **more):
        return {"candidates": [{"index": 0, "content": {"role": "model", "parts": parts}, **more}]}

    def last(parts):
        usage = {"promptTokenCount": read, "candidatesTokenCount": written, "totalTokenCount": read + written}
        ending = reasons.get(reply.finish_reason, reply.finish_reason)
        return {**event(parts, finishReason=ending), "usageMetadata": usage}

    if "streamGenerateContent" not in request.path:
        return last([{"text": reply.text}, *calls])
    events = [*(event([{"text": piece}]) for piece in _pieces(reply.text)), last(calls or [{"text": ""}])]
    return [f"data: {json.dumps(one)}\r\n\r\n" for one in events]


def ollama(request, reply):
    read, written = request.billed
    messages = [{"content": piece} for piece in _pieces(reply.text)]
    if calls := [{"function": {"name": name, "arguments": json.loads(given)}} for _, name, given in _calls(reply)]:
        messages.append({"content": "", "tool_calls": calls})
    lines = [{"message": {"role": "assistant", **message}, "done": False} for message in messages]
    ending = {"done_reason": reply.finish_reason.replace("tool_calls", "stop"), "done": True}
    counts = {"prompt_eval_count": read, "eval_count": written}
    lines.append({"message": {"role": "assistant", "content": ""}, **ending, **counts})
    return [json.dumps({"model": request.body["model"], **line}) + "\n" for line in lines]


def bedrock(request, reply):
    """Converse, unstreamed."""
    read, written = request.billed
    return {
        "output": {"message": {"role": "assistant", "content": [{"text": reply.text}]}},
        "stopReason": {"stop": "end_turn", "length": "max_tokens"}[reply.finish_reason],
        "usage": {"inputTokens": read, "outputTokens": written, "totalTokens": read + written},
        "metrics": {"latencyMs": 1},
    }


# By the end of the path, since some APIs name the model before it.
FORMATS = {
    "/chat/completions": chat_completions,
    "/responses": responses,
    "/v1/messages": anthropic,
    ":generateContent": gemini,
    ":streamGenerateContent": gemini,
    "/api/chat": ollama,
    "/converse": bedrock,
}
