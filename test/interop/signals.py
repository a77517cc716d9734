"""Sends a log record inside a span, one outside it, and a metric, through the SDK's own exporters."""

import logging
import os
from importlib import import_module

from opentelemetry.sdk.logs import LoggerProvider
from opentelemetry.sdk.logs.export import BatchLogRecordProcessor
from opentelemetry.sdk.metrics import MeterProvider
from opentelemetry.sdk.metrics.export import InMemoryMetricReader

from tracing import start_tracing

logging.basicConfig(format="%(levelname)s %(name)s: %(message)s")

transport = "grpc" if os.environ["OTEL_EXPORTER_OTLP_PROTOCOL"] == "grpc" else "http"
package = f"opentelemetry.exporter.otlp.proto.{transport}"

logs = LoggerProvider()
logs.add_log_record_processor(BatchLogRecordProcessor(import_module(f"{package}.log_exporter").OTLPLogExporter()))
with start_tracing("signals").get_tracer("shop").start_as_current_span("checkout"):
    logs.get_logger("shop").emit(body="inside")
logs.get_logger("shop").emit(body="outside")

reader = InMemoryMetricReader()
metrics = MeterProvider([reader])
metrics.get_meter("shop").create_counter("orders").add(1)
print(import_module(f"{package}.metric_exporter").OTLPMetricExporter().export(reader.get_metrics_data()).name)
