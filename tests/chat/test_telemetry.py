import asyncio

import pytest
from opentelemetry import metrics, trace
from opentelemetry.sdk.metrics import MeterProvider
from opentelemetry.sdk.metrics.export import InMemoryMetricReader
from opentelemetry.sdk.trace import TracerProvider
from opentelemetry.sdk.trace.export import SimpleSpanProcessor
from opentelemetry.sdk.trace.export.in_memory_span_exporter import InMemorySpanExporter

from fanfold.runtime.errors import CallFailed
from fanfold.runtime.queue import TaskQueue
from tests.chat.story import chat, model, says, thread


@pytest.fixture(scope="session")
def sdk():
    """Installed as an application would, which a process can do only once."""
    reader, exporter, tracing = InMemoryMetricReader(), InMemorySpanExporter(), TracerProvider()
    tracing.add_span_processor(SimpleSpanProcessor(exporter))
    metrics.set_meter_provider(MeterProvider([reader]))
    trace.set_tracer_provider(tracing)
    return reader, exporter


async def test_queue_depth_and_task_ms(sdk):
    def read():
        [scope] = sdk[0].get_metrics_data().resource_metrics[0].scope_metrics
        return {metric.name: metric.data.data_points for metric in scope.metrics}

    queue = TaskQueue(1)
    tasks = [queue.submit(lambda: asyncio.sleep(0.02)) for _ in range(3)]
    before = read()
    await asyncio.gather(*(task.future for task in tasks))
    after = read()
    assert (before["queue.depth"][0].value, after["queue.depth"][0].value) == (2, 0)

    def gained(field):
        earlier = sum(getattr(point, field) for point in before.get("queue.task_ms", ()))
        return sum(getattr(point, field) for point in after["queue.task_ms"]) - earlier

    assert (gained("count"), gained("sum") > 55) == (3, True)


@pytest.mark.parametrize("way", ["invoke", "ainvoke"])
def test_a_turn_is_a_span_and_its_workers_are_its_children(sdk, way):
    sdk[1].clear()
    output = getattr(chat(model(planner=CallFailed("down"))), way)(says("Plan my week"), thread())
    output = asyncio.run(output) if way == "ainvoke" else output
    spans = {span.name: span for span in sdk[1].get_finished_spans()}
    assert {span.attributes["correlation_id"] for span in spans.values()} == {output["run_id"]}
    whole = spans.pop("chat.turn")
    assert {name: span.status.is_ok for name, span in spans.items()} == {
        "worker.planner": False,
        "worker.retriever": True,
        "worker.indexer": True,
    }
    assert {span.parent.span_id for span in spans.values()} == {whole.context.span_id}
