version: 1
model: Orders.mm
start: 2026-03-02T08:00:00Z
tests:
  - name: an order ends with its last parcel
    steps:
      - {send: Order_Placed, data: {order: A-1, items: 3, value: 59.90}}
      - {send: Parcel_Dispatched, data: {order: A-1, parcel: 1, items: 2}}
      - {send: Parcel_Dispatched, data: {order: A-1, parcel: 2, items: 1}}
      - advance: PT20H
      - {send: Parcel_Delivered, data: {order: A-1, parcel: 1}}
      - {expect: Order, key: A-1, state: active, values: {items_to_come: 1, parcels: 2, outcome: open}}
      - advance: PT10H
      - {send: Parcel_Delivered, data: {order: A-1, parcel: 2}}
      - advance: P7D
      - {expect: Order, key: A-1, state: ended, values: {outcome: delivered, age: P1DT6H}}
      - expect_events: []

  - name: late orders and parcels are reported once each
    steps:
      - {send: Order_Placed, data: {order: A-1, items: 1, value: 20}}
      - advance: PT30H
      - expect_events:
          - {type: Order_Forgotten, time: 2026-03-03T08:00:00.000001Z, data: {order: A-1, value: 20}}
      - {send: Parcel_Dispatched, data: {order: A-1, parcel: 1, carrier: rail, items: 1}}
      - advance: P5D
      - expect_events:
          - {type: Parcel_Overdue, data: {order: A-1, parcel: 1, carrier: rail}}

  - name: a parcel counts once it has arrived or is overdue
    steps:
      - {send: Order_Placed, data: {order: A-1, items: 2}}
      - {send: Parcel_Dispatched, data: {order: A-1, parcel: 1, items: 1}}
      - {send: Parcel_Dispatched, data: {order: A-1, parcel: 2, items: 1}}
      - advance: P1D
      - expect_kpis: {parcels_on_time: null}
      - {send: Parcel_Delivered, data: {order: A-1, parcel: 1}}
      - expect_kpis: {parcels_on_time: 1}
      - advance: P2D
      - expect_kpis: {parcels_on_time: 0.5}

  - name: cancelling an order ends its parcels
    steps:
      - {send: Order_Placed, data: {order: A-1, items: 1}}
      - {send: Parcel_Dispatched, data: {order: A-1, parcel: 1, items: 1}}
      - {send: Order_Cancelled, data: {order: A-1}}
      - {expect: Order, key: A-1, state: ended, values: {outcome: cancelled}}
      - {expect: Parcel, key: [A-1, 1], state: ended}

  - name: an order that is cancelled in time, or has nothing to send, is not forgotten
    steps:
      - {send: Order_Placed, data: {order: A-1, items: 1}}
      - {send: Order_Cancelled, data: {order: A-1}}
      - {send: Order_Placed, data: {order: A-2, items: 0}}
      - advance: P2D
      - expect_events: []
      - {expect: Order, key: A-1, values: {dispatch/verdict: cancelled}}

  - name: repeated and stray events open nothing new
    steps:
      - {send: Order_Cancelled, data: {order: A-1}}
      - {send: Order_Placed, data: {order: A-1, items: 2}}
      - {send: Order_Placed, data: {order: A-1, items: 2}}
      - {send: Parcel_Delivered, data: {order: A-1, parcel: 1}}
      - {send: Parcel_Dispatched, data: {order: A-1, parcel: 1, items: 1, carrier: rail}}
      - {send: Parcel_Dispatched, data: {order: A-1, parcel: 1, items: 1, carrier: road}}
      - {expect: Order, key: A-1, state: active, values: {items_to_come: 2, outcome: open}}
      - {expect: Parcel, key: [A-1, 1], state: active, values: {carrier: road}}

  - name: a backlog is reported once, and old sales drop out of the week
    parameters: {most_open_orders: 2}
    steps:
      - {send: Order_Placed, data: {order: A-1, items: 1, value: 10.10}}
      - {send: Parcel_Dispatched, data: {order: A-1, parcel: 1, items: 1}}
      - advance: PT1H
      - {send: Order_Placed, data: {order: A-2, items: 1, value: 20.20}}
      - {send: Order_Placed, data: {order: A-3, items: 1, value: 5}}
      - expect_events:
          - {type: Backlog_High, data: {orders: 2}}
      - {send: Parcel_Delivered, data: {order: A-1, parcel: 1}}
      - {send: Order_Cancelled, data: {order: A-3}}
      - expect_kpis: {open_orders: 1, sales_in_7_days: 30.3, median_delivery: PT1H, parcels_on_time: 1}
      - advance: P6DT23H
      - expect_kpis: {sales_in_7_days: 20.2}
