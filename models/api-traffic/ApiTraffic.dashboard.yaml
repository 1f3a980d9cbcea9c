version: 1
gadgets:
  - {show: tile, kpi: all_hits}
  - {show: tile, kpi: endpoints_in_use}
  - {show: gauge, kpi: most_hits_now}
  - {show: bar, cube: Traffic, measure: hits, by: path, title: Hits by path, width: half}
  - show: bar
    title: Hits in the latest minutes with traffic
    width: half
    query: |
      SELECT substr(CAST(start AS TEXT), 12, 5) AS at_minute, hits
      FROM (
        SELECT start, sum(events) AS hits FROM summary_requests
        WHERE grain = 'minute' GROUP BY start ORDER BY start DESC LIMIT 10
      ) AS latest
      ORDER BY start
  - show: pivot
    title: Hits per day
    width: half
    query: |
      SELECT substr(CAST(start AS TEXT), 1, 10) AS "Day", meta_server AS "Server", request_path AS "Path", events AS "Hits"
      FROM summary_requests
      WHERE grain = 'day'
      ORDER BY start DESC, events DESC, meta_server, request_path
  - {show: alerts, width: half}
