version: 1
tables:
- header: [ticket, activity, time]
  type: Activity
  columns: {ticket: ticket, activity: activity, team: team}
  optional: [team]
