version: 1
model: CashMachines.mm
start: 2026-03-02T07:00:00Z
tests:
  - name: low cash is reported once, and again after a refill
    steps:
      - {send: Refilled, data: {machine: M1, place: Station, cash: 2200}}
      - {send: Paid_Out, data: {machine: M1, amount: 200}}
      - expect_events: []
      - {send: Paid_Out, data: {machine: M1, amount: 100}}
      - {send: Paid_Out, data: {machine: M1, amount: 300}}
      - expect_events:
          - {type: Low_Cash, data: {machine: M1, place: Station, cash: 1900}}
      - {send: Refilled, data: {machine: M1, place: Station, cash: 2300}}
      - {send: Paid_Out, data: {machine: M1, amount: 400}}
      - expect_events:
          - {type: Low_Cash, data: {cash: 1900}}
      - expect: Machine
        key: M1
        values: {payments: 4, total_paid: 1000, mean_payment: 250}

  - name: only three wrong PINs in one visit are suspect
    steps:
      - {send: Refilled, data: {machine: M1, cash: 9000}}
      - {send: Card_Moved, data: {machine: M1, card: "0042", direction: in}}
      - {send: Pin_Refused, data: {machine: M1}}
      - {send: Pin_Refused, data: {machine: M1}}
      - {send: Card_Moved, data: {machine: M1, card: "0042", direction: out}}
      - {send: Card_Moved, data: {machine: M1, card: "0777", direction: in}}
      - {send: Pin_Refused, data: {machine: M1}}
      - {send: Pin_Refused, data: {machine: M1}}
      - expect_events: []
      - {send: Pin_Refused, data: {machine: M1}}
      - expect_events:
          - {type: Suspect_Card, data: {card: "0777"}}

  - name: a card is stuck after ten minutes
    steps:
      - {send: Refilled, data: {machine: M1, cash: 9000}}
      - {send: Card_Moved, data: {machine: M1, card: "0042", direction: in}}
      - advance: PT10M
      - expect_events: []
      - advance: PT1H
      - expect_events:
          - {type: Stuck_Card, time: 2026-03-02T07:11:00Z, data: {card: "0042"}}

  - name: downtime adds up over faults
    steps:
      - {send: Refilled, data: {machine: M1, cash: 9000}}
      - {send: Broke_Down, data: {machine: M1}}
      - advance: PT40M
      - {send: Repaired, data: {machine: M1}}
      - advance: PT3H
      - {send: Broke_Down, data: {machine: M1}}
      - advance: PT30M
      - expect: Machine
        key: M1
        values: {faults: 2, downtime: PT1H10M}

  - name: a machine is unknown until it is refilled
    steps:
      - {send: Card_Moved, data: {machine: M9, card: "0042", direction: in}}
      - {send: Pin_Refused, data: {machine: M9}}
      - {send: Paid_Out, data: {machine: M9, amount: 100}}
      - {send: Card_Moved, data: {machine: M9, card: "0042", direction: out}}
      - {send: Broke_Down, data: {machine: M9}}
      - {send: Repaired, data: {machine: M9}}
      - {send: Refilled, data: {machine: M9, cash: 9000}}
      - {expect: Machine, key: M9, values: {cash: 9000, payments: 0, faults: 0}}

  - name: the KPIs add up all machines
    steps:
      - expect_kpis: {lowest_cash: null, average_payment: null}
      - {send: Refilled, data: {machine: M1, cash: 2100}}
      - {send: Refilled, data: {machine: M2, cash: 9000}}
      - {send: Paid_Out, data: {machine: M1, amount: 200}}
      - {send: Paid_Out, data: {machine: M2, amount: 50}}
      - expect_kpis: {lowest_cash: 1900, machines_with_cash: 0.5, cash_paid_out: 250, average_payment: 125}
