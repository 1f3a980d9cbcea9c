version: 1
model: ApiTraffic.mm
start: 2026-03-02T09:00:00Z
tests:
  - name: each path of each server has its own count
    steps:
      - {send: HttpEventStream, data: {meta_server: web-1, request-path: /api/cart}}
      - {send: HttpEventStream, data: {meta_server: web-2, request-path: /api/cart}}
      - advance: PT10M
      - {send: HttpEventStream, data: {meta_server: web-1, request-path: /api/cart}}
      - {send: HttpEventStream, data: {meta_server: web-1, request-path: /api/login}}
      - {expect: Endpoint, key: [web-1, /api/cart], values: {hits: 2, hits_this_minute: 1}}
      - expect_kpis: {all_hits: 4, endpoints_in_use: 3, most_hits_now: 1}
      - advance: PT10M
      - expect_kpis: {all_hits: 4, endpoints_in_use: 2, most_hits_now: 0}
      - expect_events: []

  - name: a burst is reported once in each minute that it lasts
    parameters: {most_hits_a_minute: 1}
    steps:
      - {send: HttpEventStream, data: {meta_server: web-1, request-path: /api/login}}
      - expect_events: []
      - {send: HttpEventStream, data: {meta_server: web-1, request-path: /api/login}}
      - {send: HttpEventStream, data: {meta_server: web-1, request-path: /api/login}}
      - expect_events:
          - {type: BurstStream, data: {server: web-1, path: /api/login, hits: 2}}
      - advance: PT1M
      - {send: HttpEventStream, data: {meta_server: web-1, request-path: /api/login}}
      - {send: HttpEventStream, data: {meta_server: web-1, request-path: /api/login}}
      - expect_events:
          - {type: BurstStream, time: 2026-03-02T09:01:00Z, data: {hits: 2}}
