version: 1
gadgets:
- {show: tile, kpi: share_of_Answered_in_time}
- {show: tile, kpi: Answered_missed}
- {show: tile, kpi: Answered_pending}
- {show: tile, kpi: mean_time_to_Answered}
- {show: bar, cube: Cases, measure: percent_Answered_in_time, by: team, width: third}
- {show: instances, kpi: Answered_missed, title: Cases that missed the deadline for Answered, width: full}
- {show: tile, kpi: cases}
- {show: tile, kpi: open_cases}
- {show: tile, kpi: reopened_cases}
- {show: tile, kpi: cases_with_Survey_after_the_end}
- {show: tile, kpi: mean_duration}
- {show: tile, kpi: median_duration}
- {show: bar, cube: Cases, by: start}
- {show: alerts}
- {show: pivot, cube: Cases, by: team, width: full}
- {show: instances, context: Case, width: full}
