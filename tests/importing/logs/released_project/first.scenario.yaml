version: 1
model: desk.mm
start: 2026-01-05T09:00:00Z
parameters: {limit_for_Answered: PT4H}
tests:
- name: two events make one case
  steps:
  - send: Activity
    data: {ticket: example, activity: Opened}
  - {advance: PT1H}
  - send: Activity
    data: {ticket: example, activity: Closed}
  - expect: Case
    key: example
    values: {events: 2, case_duration: PT1H}
  - expect_kpis: {cases: 1}
- name: Answered at the deadline is in time
  steps:
  - send: Activity
    data: {ticket: example, activity: Opened}
  - expect: Case
    key: example
    values: {Answered_in_time: pending}
  - send: Activity
    data: {ticket: example, activity: Answered}
    time: 2026-01-05T13:00:00Z
  - expect: Case
    key: example
    values: {Answered_in_time: met}
- name: Answered 30 seconds later is a miss
  steps:
  - send: Activity
    data: {ticket: example, activity: Opened}
  - expect: Case
    key: example
    values: {Answered_in_time: pending}
  - send: Activity
    data: {ticket: example, activity: Answered}
    time: 2026-01-05T13:00:30Z
  - expect: Case
    key: example
    values: {Answered_in_time: missed}
