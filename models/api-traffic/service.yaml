version: 1
topics:
  HttpEventAdaptor/requestInfo: HttpEventStream
summaries:
  requests: {event: HttpEventStream, by: [meta_server, request-path], time: time}
purges:
  # A request sent to the topic ages from its arrival, whatever its field `time` says.
  - {event: HttpEventStream, older_than: P90D, every: P1D, archive: true}
