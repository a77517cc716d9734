import protobuf from 'protobufjs'

// The parts of OTLP that we read and write, under their OTLP/JSON names so that both encodings decode to one shape.
// It says proto2, the same on the wire, because under proto3 one broken UTF-8 string would refuse a whole batch.
const { root } = protobuf.parse(`
  syntax = "proto2";

  message TraceRequest { repeated ResourceSpans resourceSpans = 1; }
  message ResourceSpans { optional Resource resource = 1; repeated ScopeSpans scopeSpans = 2; }
  message Resource { repeated KeyValue attributes = 1; }
  message ScopeSpans { optional Scope scope = 1; repeated Span spans = 2; }
  message Scope { optional string name = 1; optional string version = 2; repeated KeyValue attributes = 3; }

  message Span {
    optional bytes traceId = 1; optional bytes spanId = 2; optional string traceState = 3;
    optional bytes parentSpanId = 4; optional string name = 5; optional int32 kind = 6;
    optional fixed64 startTimeUnixNano = 7; optional fixed64 endTimeUnixNano = 8;
    repeated KeyValue attributes = 9; optional uint32 droppedAttributesCount = 10;
    repeated Event events = 11; optional uint32 droppedEventsCount = 12;
    repeated Link links = 13; optional uint32 droppedLinksCount = 14;
    optional SpanStatus status = 15; optional fixed32 flags = 16;
  }
  message Event { optional fixed64 timeUnixNano = 1; optional string name = 2; repeated KeyValue attributes = 3; }
  message Link { optional bytes traceId = 1; optional bytes spanId = 2; repeated KeyValue attributes = 4; }
  message SpanStatus { optional string message = 2; optional int32 code = 3; }

  message LogsRequest { repeated ResourceLogs resourceLogs = 1; }
  message ResourceLogs { optional Resource resource = 1; repeated ScopeLogs scopeLogs = 2; }
  message ScopeLogs { optional Scope scope = 1; repeated LogRecord logRecords = 2; }
  message LogRecord {
    optional fixed64 timeUnixNano = 1; optional int32 severityNumber = 2; optional string severityText = 3;
    optional AnyValue body = 5; repeated KeyValue attributes = 6; optional uint32 droppedAttributesCount = 7;
    optional fixed32 flags = 8; optional bytes traceId = 9; optional bytes spanId = 10;
    optional fixed64 observedTimeUnixNano = 11; optional string eventName = 12;
  }

  message KeyValue { optional string key = 1; optional AnyValue value = 2; }
  message AnyValue {
    oneof kind {
      string stringValue = 1; bool boolValue = 2; int64 intValue = 3; double doubleValue = 4;
      ArrayValue arrayValue = 5; KeyValueList kvlistValue = 6; bytes bytesValue = 7;
    }
  }
  message ArrayValue { repeated AnyValue values = 1; }
  message KeyValueList { repeated KeyValue values = 1; }

  message TraceResponse { optional PartialSuccess partialSuccess = 1; }
  message PartialSuccess { optional int64 rejectedSpans = 1; optional string errorMessage = 2; }
  message RpcStatus { optional int32 code = 1; optional string message = 2; }
`)

export const TraceRequest: protobuf.Type = root.lookupType('TraceRequest')
export const LogsRequest: protobuf.Type = root.lookupType('LogsRequest')
/** The other signals' responses are the same on the wire. */
export const TraceResponse: protobuf.Type = root.lookupType('TraceResponse')
/** `google.rpc.Status`. */
export const RpcStatus: protobuf.Type = root.lookupType('RpcStatus')
