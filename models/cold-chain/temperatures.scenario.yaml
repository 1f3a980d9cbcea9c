version: 1
model: ColdChain.mm
start: 2026-06-01T06:00:00Z
tests:
  - name: short warm spells add up, but spoil nothing
    steps:
      - {send: Loaded, data: {shipment: S1, carrier: road, limit: 8}}
      - {send: Reading, data: {shipment: S1, temperature: 9.5}}
      - advance: PT15M
      - {send: Reading, data: {shipment: S1, temperature: 8}}
      - advance: PT10M
      - {send: Reading, data: {shipment: S1, temperature: 8.5}}
      - advance: PT10M
      - {send: Reading, data: {shipment: S1, temperature: 6}}
      - expect_events: []
      - expect: Shipment
        key: S1
        values: {temperature: 6, highest_temperature: 9.5, time_above_limit: PT25M, stays_cold/verdict: met}

  - name: more than 15 minutes above its own limit spoil a shipment for good
    steps:
      - {send: Loaded, data: {shipment: S1, carrier: road, limit: -18}}
      - {send: Loaded, data: {shipment: S2, carrier: rail, limit: 8}}
      - {send: Reading, data: {shipment: S1, temperature: -12}}
      - {send: Reading, data: {shipment: S2, temperature: 5}}
      - advance: PT20M
      - expect_events:
          - {type: Rule_Violated, time: 2026-06-01T06:15:00Z, data: {rule: stays_cold, key: S1}}
      - {send: Reading, data: {shipment: S1, temperature: -20}}
      - expect_events:
          - {type: Rule_Cleared, data: {rule: stays_cold, key: S1}}
      - expect_kpis: {share_spoiled: 0.5, warmest_reading: 5}

  - name: a sensor may be silent for 30 minutes, and no longer
    steps:
      - {send: Loaded, data: {shipment: S1, carrier: road, limit: 8}}
      - advance: PT30M
      - {send: Reading, data: {shipment: S1, temperature: 4}}
      - expect_events: []
      - advance: PT2H
      - {send: Reading, data: {shipment: S1, temperature: 4}}
      - expect_events:
          - {type: Rule_Violated, time: 2026-06-01T07:00:00Z, data: {rule: keeps_reporting, key: S1}}
          - {type: Rule_Cleared, data: {rule: keeps_reporting, key: S1}}

  - name: an unloaded shipment is no longer watched
    steps:
      - {send: Loaded, data: {shipment: S1, carrier: road, limit: 8}}
      - {send: Reading, data: {shipment: S1, temperature: 9}}
      - advance: PT5M
      - {send: Unloaded, data: {shipment: S1}}
      - advance: P1D
      - expect_events: []
      - {expect: Shipment, key: S1, state: ended, values: {time_above_limit: PT5M}}

  - name: stray and repeated events change nothing
    steps:
      - {send: Reading, data: {shipment: S1, temperature: 30}}
      - {send: Unloaded, data: {shipment: S1}}
      - {send: Loaded, data: {shipment: S1, carrier: road, limit: 8}}
      - {send: Loaded, data: {shipment: S1, carrier: rail, limit: 2}}
      - {expect: Shipment, key: S1, state: active, values: {carrier: road, temperature: null}}
