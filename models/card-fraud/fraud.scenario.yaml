version: 1
model: CardFraud.mm
start: 2026-04-06T08:00:00Z
tests:
  - name: ordinary payments score low, and old ones leave the windows
    steps:
      - {send: Card_Issued, data: {card: "40001234", account: A-1}}
      - {send: Payment, data: {card: "40001234", merchant: bakery-berlin, amount: 10}}
      - advance: PT9M
      - {send: Payment, data: {card: "40001234", merchant: grocer-berlin, amount: 20}}
      - {expect: Card, key: "40001234", values: {payments_in_10_minutes: 2, usual_amount: 15, speed: 31}}
      - advance: P1D
      - {send: Payment, data: {card: "40001234", merchant: books-online, amount: 15}}
      - {expect: Card, key: "40001234", values: {payments_in_10_minutes: 1, spent_in_24_hours: 15, last_shop: grocer-berlin}}
      - {expect: Card, key: "40001234", values: {fraud_score: 0}, within: 0.05}
      - expect_events: []

  - name: a burst at a risky merchant blocks the card once
    steps:
      - {send: Card_Issued, data: {card: "40001234", account: A-1}}
      - {send: Payment, data: {card: "40001234", merchant: vouchers-online, amount: 50}}
      - expect_events: []
      - {send: Payment, data: {card: "40001234", merchant: vouchers-online, amount: 50}}
      - {send: Payment, data: {card: "40001234", merchant: vouchers-online, amount: 50}}
      - {send: Payment, data: {card: "40001234", merchant: not-in-the-table, amount: 50}}
      - expect_events:
          - {type: Fraud_Suspected, data: {card: "****1234"}}
      - expect_kpis: {suspect_cards: 1}

  - name: Berlin and Lisbon within an hour cannot be the same card
    steps:
      - {send: Card_Issued, data: {card: "40001234", account: A-1}}
      - {send: Payment, data: {card: "40001234", merchant: bakery-berlin, amount: 10}}
      - advance: PT1H
      - {send: Payment, data: {card: "40001234", merchant: jeweller-lisbon, amount: 10}}
      - expect_events:
          - {type: Impossible_Travel, data: {shops: "bakery-berlin, jeweller-lisbon", speed: 2312}}
          - {type: Fraud_Suspected, data: {score: 1}}

  - name: the limit is that of the account which the card belongs to now
    steps:
      - {send: Limit_Set, data: {account: A-2, limit: 500}}
      - {send: Card_Issued, data: {card: "40001234", account: A-1}}
      - {send: Card_Issued, data: {card: "40001234", account: A-2}}
      - {send: Payment, data: {card: "40001234", merchant: hotel-hamburg, amount: 200}}
      - {send: Limit_Set, data: {account: A-2, limit: 300}}
      - advance: PT23H
      - {send: Payment, data: {card: "40001234", merchant: hotel-hamburg, amount: 150}}
      - expect_events:
          - {type: Limit_Passed, data: {spent: 350}}

  - name: a payment with a card that was never issued fails
    steps:
      - {send: Payment, data: {card: "99", merchant: bakery-berlin, amount: 10}}
      - expect_failures: [no instance matches]
