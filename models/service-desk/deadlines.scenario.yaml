version: 1
model: ServiceDesk.mm
start: 2026-03-02T09:00:00+01:00
tests:
  - name: a reply at the very limit is in time
    steps:
      - {send: Opened, data: {ticket: T1, priority: urgent}}
      - advance: PT1H
      - {send: Replied, data: {ticket: T1}}
      - advance: PT1H
      - expect_events: []
      - {expect: Ticket, key: T1, values: {reply/verdict: met}}

  - name: a reply 30 seconds late is a miss
    steps:
      - {send: Opened, data: {ticket: T1, priority: usual}}
      - advance: PT4H30S
      - {send: Replied, data: {ticket: T1}}
      - expect_events:
          - {type: Rule_Violated, time: 2026-03-02T13:00:00+01:00, data: {rule: reply, key: T1}}
          - {type: Rule_Cleared, data: {rule: reply, key: T1}}
      - expect_kpis: {replies_in_time: 0}

  - name: a ticket that is still pending counts neither way
    steps:
      - {send: Opened, data: {ticket: T1, priority: usual}}
      - advance: PT3H
      - expect_kpis: {replies_in_time: null, solved_in_time: null, open_tickets: 1}

  - name: an overdue ticket is a miss, solved or not
    steps:
      - {send: Opened, data: {ticket: T1, priority: usual}}
      - {send: Opened, data: {ticket: T2, priority: usual}}
      - advance: PT1H
      - {send: Solved, data: {ticket: T1}}
      - expect_kpis: {solved_in_time: 1}
      - advance: P4D
      - expect_kpis: {solved_in_time: 0.5}
      - {send: Solved, data: {ticket: T2}}
      - {send: Reopened, data: {ticket: T2}}
      - expect_kpis: {solved_in_time: 0.5}

  - name: a weekend does not count
    start: 2026-03-06T16:00:00+01:00
    steps:
      - {send: Opened, data: {ticket: T1, priority: usual}}
      - advance: P2DT19H59M
      - expect_events: []
      - advance: PT2M
      - expect_events:
          - {type: Rule_Violated, time: 2026-03-09T12:00:00+01:00, data: {rule: reply}}

  - name: nor do the Easter holidays
    start: 2026-04-02T16:30:00+02:00
    steps:
      - {send: Opened, data: {ticket: T1, priority: urgent}}
      - advance: P4DT17H30M
      - expect_events:
          - {type: Rule_Violated, time: 2026-04-07T09:30:00+02:00, data: {rule: reply}}
      - {expect: Ticket, key: T1, values: {work_time: PT1H30M}}

  - name: after the change to summer time, the office opens an hour earlier in UTC
    start: 2026-03-27T15:30:00Z
    steps:
      - {send: Opened, data: {ticket: T1, priority: urgent}}
      - advance: P3D
      - expect_events:
          - {type: Rule_Violated, time: 2026-03-30T07:30:00Z, data: {rule: reply}}
          - {type: Rule_At_Risk, time: 2026-03-30T12:30:00Z, data: {rule: solution}}
          - {type: Rule_Violated, time: 2026-03-30T14:30:00Z, data: {rule: solution}}

  - name: the clock stands while we wait for the customer
    steps:
      - {send: Opened, data: {ticket: T1, priority: urgent}}
      - {send: Replied, data: {ticket: T1}}
      - advance: PT5H
      - {send: Customer_Asked, data: {ticket: T1}}
      - advance: P2D
      - expect_events: []
      - {send: Customer_Answered, data: {ticket: T1}}
      - advance: P1D
      - expect_events:
          - {type: Rule_At_Risk, time: 2026-03-04T15:00:00+01:00, data: {rule: solution}}
          - {type: Rule_Violated, time: 2026-03-05T09:00:00+01:00, data: {rule: solution}}

  - name: a reopened ticket goes on, and closes a week after its last solution
    steps:
      - {send: Opened, data: {ticket: T1, priority: usual}}
      - {send: Replied, data: {ticket: T1}}
      - advance: PT2H
      - {send: Solved, data: {ticket: T1}}
      - advance: P3D
      - {send: Reopened, data: {ticket: T1}}
      - advance: PT1H
      - {send: Solved, data: {ticket: T1}}
      - advance: P6D
      - {expect: Ticket, key: T1, state: active, values: {work_time: PT3H, reopenings: 1, solution/kept: 2}}
      - advance: P1D
      - {expect: Ticket, key: T1, state: ended}
      - expect_kpis: {solved_in_time: 1, reopened_tickets: 1, median_work_time: PT3H}

  - name: stray and repeated events change nothing
    steps:
      - {send: Replied, data: {ticket: T1}}
      - {send: Customer_Asked, data: {ticket: T1}}
      - {send: Customer_Answered, data: {ticket: T1}}
      - {send: Solved, data: {ticket: T1}}
      - {send: Reopened, data: {ticket: T1}}
      - {send: Opened, data: {ticket: T1, priority: usual}}
      - {send: Opened, data: {ticket: T1, priority: urgent}}
      - {expect: Ticket, key: T1, values: {priority: usual, reply/verdict: pending, reopenings: 0}}
