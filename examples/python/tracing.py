"""Sends spans to Tracehound, over HTTP or gRPC, as the standard OTEL_ variables say."""

import os

from opentelemetry.exporter.otlp.proto.grpc.trace_exporter import OTLPSpanExporter as GrpcExporter
from opentelemetry.exporter.otlp.proto.http.trace_exporter import OTLPSpanExporter as HttpExporter
from opentelemetry.sdk.resources import Resource
from opentelemetry.sdk.trace import TracerProvider
from opentelemetry.sdk.trace.export import BatchSpanProcessor, SpanExporter


def start_tracing(service_name: str) -> TracerProvider:
    """The service's name becomes the project's. Spans that are still waiting are sent at exit."""
    resource = Resource.create({"service.name": os.getenv("OTEL_SERVICE_NAME") or service_name})
    provider = TracerProvider(resource=resource)
    provider.add_span_processor(BatchSpanProcessor(create_exporter()))
    return provider


def create_exporter() -> SpanExporter:
    """Each exporter reads its endpoint, headers and compression from the environment itself."""
    protocol = os.getenv("OTEL_EXPORTER_OTLP_TRACES_PROTOCOL") or os.getenv("OTEL_EXPORTER_OTLP_PROTOCOL")
    if protocol == "grpc":
        return GrpcExporter()
    if not protocol or protocol == "http/protobuf":
        return HttpExporter()
    raise SystemExit(f"Python has no OTLP exporter for {protocol}. Set the protocol to http/protobuf or grpc.")
