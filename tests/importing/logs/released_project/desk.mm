<?xml version="1.0" encoding="UTF-8"?>
<mm:monitor id="desk" displayName="desk" timestamp="2026-12-31T15:11:27Z" xmlns:mm="http://www.ibm.com/xmlns/prod/websphere/monitoring/8.0/mm" xmlns:xsd="http://www.w3.org/2001/XMLSchema" xmlns:bs="urn:bamstudio:1">
  <description>Follows each case of an event log, from whichever activity comes first.</description>
  <monitorDetailsModel id="MDM">
    <monitoringContext id="Case" displayName="Case">
      <trigger id="on_Opened" displayName="on Opened" isRepeatable="true">
        <onEvent ref="step"/>
        <gatingCondition expression="last_activity = 'Opened'"/>
      </trigger>
      <trigger id="on_Answered" displayName="on Answered" isRepeatable="true">
        <onEvent ref="step"/>
        <gatingCondition expression="last_activity = 'Answered'"/>
      </trigger>
      <trigger id="Answered_is_overdue" displayName="Answered is overdue">
        <description>A microsecond late, so that the deadline itself is still in time.</description>
        <bs:evaluateAt expression="if (empty(first_Answered_after_Opened)) then deadline_for_Answered + duration('PT0.000001S') else ()"/>
      </trigger>
      <trigger id="team_is_given" displayName="team is given" isRepeatable="true">
        <onEvent ref="step"/>
        <gatingCondition expression="step/extendedData/team != ''"/>
      </trigger>
      <trigger id="is_ended" displayName="is ended" isRepeatable="true">
        <onValueChange ref="ended"/>
        <gatingCondition expression="exists(ended)"/>
      </trigger>
      <trigger id="is_reopened" displayName="is reopened">
        <onValueChange ref="ended"/>
        <gatingCondition expression="endings gt 0 and empty(ended)"/>
      </trigger>
      <trigger id="on_Survey" displayName="on Survey" isRepeatable="true">
        <onEvent ref="step"/>
        <gatingCondition expression="last_activity = 'Survey'"/>
      </trigger>
      <trigger id="Survey_after_the_end" displayName="Survey after the end" isRepeatable="true">
        <onTrigger ref="on_Survey"/>
        <gatingCondition expression="exists(ended)"/>
      </trigger>
      <trigger id="is_closed" displayName="is closed" terminateContext="true">
        <description>It waits for the promises that are still pending.</description>
        <bs:evaluateAt expression="if (not(Answered_in_time = 'pending')) then ended + time_kept_open else ()"/>
      </trigger>
      <inboundEvent id="step" displayName="step" extensionName="Activity" noCorrelationMatches="createNewContext" oneCorrelationMatch="deliverEvent">
        <description>Any row of the log. Any activity can open a case.</description>
        <correlationPredicate expression="step/extendedData/ticket = case"/>
        <filter expression="step/extendedData/ticket != ''"/>
      </inboundEvent>
      <outboundEvent id="report_Answered_overdue" displayName="report Answered overdue" extensionName="Deadline_Missed">
        <map>
          <trigger ref="Answered_is_overdue"/>
          <outputValue>
            <assignments>
              <assignment leftValue="report_Answered_overdue/extendedData/case" rightValue="case"/>
              <assignment leftValue="report_Answered_overdue/extendedData/activity" rightValue="'Answered'"/>
              <assignment leftValue="report_Answered_overdue/extendedData/deadline" rightValue="deadline_for_Answered"/>
            </assignments>
          </outputValue>
        </map>
      </outboundEvent>
      <metric id="case" displayName="case" type="xsd:string" isPartOfKey="true">
        <map>
          <outputValue>
            <singleValue expression="step/extendedData/ticket"/>
          </outputValue>
        </map>
      </metric>
      <metric id="last_activity" displayName="last activity" type="xsd:string">
        <map>
          <outputValue>
            <singleValue expression="step/extendedData/activity"/>
          </outputValue>
        </map>
      </metric>
      <metric id="started" displayName="started" type="xsd:dateTime">
        <map>
          <outputValue>
            <singleValue expression="if (empty(started)) then step/predefinedData/creationTime else started"/>
          </outputValue>
        </map>
      </metric>
      <metric id="latest" displayName="latest" type="xsd:dateTime" bs:hidden="true">
        <description>The time of the case's latest event.</description>
        <map>
          <outputValue>
            <singleValue expression="step/predefinedData/creationTime"/>
          </outputValue>
        </map>
      </metric>
      <metric id="first_Opened" displayName="first Opened" type="xsd:dateTime">
        <map>
          <trigger ref="on_Opened"/>
          <outputValue>
            <singleValue expression="if (empty(first_Opened)) then latest else first_Opened"/>
          </outputValue>
        </map>
      </metric>
      <metric id="deadline_for_Answered" displayName="deadline for Answered" type="xsd:dateTime">
        <map>
          <outputValue>
            <singleValue expression="first_Opened + limit_for_Answered"/>
          </outputValue>
        </map>
      </metric>
      <metric id="first_Answered_after_Opened" displayName="first Answered after Opened" type="xsd:dateTime">
        <map>
          <trigger ref="on_Answered"/>
          <outputValue>
            <singleValue expression="if (empty(first_Answered_after_Opened) and exists(first_Opened)) then latest else first_Answered_after_Opened"/>
          </outputValue>
        </map>
      </metric>
      <metric id="time_to_Answered" displayName="time to Answered" type="xsd:duration">
        <map>
          <outputValue>
            <singleValue expression="if (first_Answered_after_Opened ge first_Opened) then first_Answered_after_Opened - first_Opened else ()"/>
          </outputValue>
        </map>
      </metric>
      <metric id="Answered_in_time" displayName="Answered in time" type="xsd:string">
        <description>The limit is the parameter limit_for_Answered.</description>
        <map>
          <outputValue>
            <singleValue expression="if (empty(deadline_for_Answered)) then () else if (exists(first_Answered_after_Opened) and first_Answered_after_Opened le deadline_for_Answered) then 'met' else if (exists(first_Answered_after_Opened)) then 'missed' else if (alerts_for_Answered gt 0) then 'missed' else 'pending'"/>
          </outputValue>
        </map>
      </metric>
      <metric id="score_for_Answered" displayName="score for Answered" type="xsd:integer" bs:hidden="true">
        <description>Its mean is the percentage in time, for any group of cases.</description>
        <map>
          <outputValue>
            <singleValue expression="if (Answered_in_time = 'met') then 100 else if (Answered_in_time = 'missed') then 0 else ()"/>
          </outputValue>
        </map>
      </metric>
      <metric id="last_team" displayName="last team" type="xsd:string">
        <map>
          <trigger ref="team_is_given"/>
          <outputValue>
            <singleValue expression="step/extendedData/team"/>
          </outputValue>
        </map>
      </metric>
      <metric id="ended" displayName="ended" type="xsd:dateTime">
        <description>A follow-up, or a row with no activity, leaves it as it is. Any other activity reopens the case.</description>
        <map>
          <outputValue>
            <singleValue expression="if (last_activity = 'Closed') then latest else if (last_activity = 'Survey' or not(last_activity != '')) then ended else ()"/>
          </outputValue>
        </map>
      </metric>
      <metric id="case_duration" displayName="case duration" type="xsd:duration">
        <map>
          <outputValue>
            <singleValue expression="ended - started"/>
          </outputValue>
        </map>
      </metric>
      <counter id="events" displayName="events" type="xsd:integer">
        <incrementedWhen ref="step"/>
      </counter>
      <counter id="alerts_for_Answered" displayName="alerts for Answered" type="xsd:integer" bs:hidden="true">
        <incrementedWhen ref="Answered_is_overdue"/>
      </counter>
      <counter id="endings" displayName="endings" type="xsd:integer" bs:hidden="true">
        <incrementedWhen ref="is_ended"/>
      </counter>
      <counter id="reopenings" displayName="reopenings" type="xsd:integer">
        <incrementedWhen ref="is_reopened"/>
      </counter>
      <counter id="count_of_Survey_after_the_end" displayName="count of Survey after the end" type="xsd:integer">
        <incrementedWhen ref="Survey_after_the_end"/>
      </counter>
    </monitoringContext>
  </monitorDetailsModel>
  <kpiModel id="KM">
    <kpiContext id="Overview" displayName="Overview">
      <kpi id="cases" displayName="cases" type="xsd:integer">
        <aggregatedDefinition aggregationType="count">
          <monitoringContext ref="/desk/MDM/Case"/>
          <metric ref="/desk/MDM/Case/case"/>
        </aggregatedDefinition>
      </kpi>
      <kpi id="share_of_Answered_in_time" displayName="share of Answered in time" type="xsd:decimal">
        <aggregatedDefinition aggregationType="bs:share">
          <monitoringContext ref="/desk/MDM/Case"/>
          <metric ref="/desk/MDM/Case/Answered_in_time"/>
          <bs:condition expression="Answered_in_time = 'met'"/>
          <metricFilter ref="/desk/MDM/Case/Answered_in_time" operator="in">
            <value>'met'</value>
            <value>'missed'</value>
          </metricFilter>
        </aggregatedDefinition>
      </kpi>
      <kpi id="Answered_missed" displayName="Answered missed" type="xsd:integer">
        <aggregatedDefinition aggregationType="count">
          <monitoringContext ref="/desk/MDM/Case"/>
          <metric ref="/desk/MDM/Case/Answered_in_time"/>
          <metricFilter ref="/desk/MDM/Case/Answered_in_time" operator="equals">
            <value>'missed'</value>
          </metricFilter>
        </aggregatedDefinition>
      </kpi>
      <kpi id="Answered_pending" displayName="Answered pending" type="xsd:integer">
        <aggregatedDefinition aggregationType="count">
          <monitoringContext ref="/desk/MDM/Case"/>
          <metric ref="/desk/MDM/Case/Answered_in_time"/>
          <metricFilter ref="/desk/MDM/Case/Answered_in_time" operator="equals">
            <value>'pending'</value>
          </metricFilter>
        </aggregatedDefinition>
      </kpi>
      <kpi id="mean_time_to_Answered" displayName="mean time to Answered" type="xsd:duration">
        <aggregatedDefinition aggregationType="avg">
          <monitoringContext ref="/desk/MDM/Case"/>
          <metric ref="/desk/MDM/Case/time_to_Answered"/>
        </aggregatedDefinition>
      </kpi>
      <kpi id="open_cases" displayName="open cases" type="xsd:integer">
        <aggregatedDefinition aggregationType="count">
          <monitoringContext ref="/desk/MDM/Case"/>
          <metric ref="/desk/MDM/Case/case"/>
          <metricFilter ref="/desk/MDM/Case/ended" operator="isNull"/>
        </aggregatedDefinition>
      </kpi>
      <kpi id="reopened_cases" displayName="reopened cases" type="xsd:integer">
        <aggregatedDefinition aggregationType="count">
          <monitoringContext ref="/desk/MDM/Case"/>
          <metric ref="/desk/MDM/Case/case"/>
          <metricFilter ref="/desk/MDM/Case/reopenings" operator="greaterThan">
            <value>0</value>
          </metricFilter>
        </aggregatedDefinition>
      </kpi>
      <kpi id="cases_with_Survey_after_the_end" displayName="cases with Survey after the end" type="xsd:integer">
        <aggregatedDefinition aggregationType="count">
          <monitoringContext ref="/desk/MDM/Case"/>
          <metric ref="/desk/MDM/Case/case"/>
          <metricFilter ref="/desk/MDM/Case/count_of_Survey_after_the_end" operator="greaterThan">
            <value>0</value>
          </metricFilter>
        </aggregatedDefinition>
      </kpi>
      <kpi id="mean_duration" displayName="mean duration" type="xsd:duration">
        <aggregatedDefinition aggregationType="avg">
          <monitoringContext ref="/desk/MDM/Case"/>
          <metric ref="/desk/MDM/Case/case_duration"/>
        </aggregatedDefinition>
      </kpi>
      <kpi id="median_duration" displayName="median duration" type="xsd:duration">
        <aggregatedDefinition aggregationType="median">
          <monitoringContext ref="/desk/MDM/Case"/>
          <metric ref="/desk/MDM/Case/case_duration"/>
        </aggregatedDefinition>
      </kpi>
    </kpiContext>
  </kpiModel>
  <dimensionalModel id="DMM">
    <cube id="Cases" displayName="Cases" monitoringContext="/desk/MDM/Case" bs:timezone="UTC">
      <measure id="events" displayName="events" aggregationType="sum" source="/desk/MDM/Case/events"/>
      <measure id="percent_Answered_in_time" displayName="% Answered in time" aggregationType="avg" source="/desk/MDM/Case/score_for_Answered"/>
      <measure id="mean_time_to_Answered" displayName="mean time to Answered" aggregationType="avg" source="/desk/MDM/Case/time_to_Answered"/>
      <measure id="mean_duration" displayName="mean duration" aggregationType="avg" source="/desk/MDM/Case/case_duration"/>
      <dimension id="start" displayName="start">
        <attribute level="1" attributeSource="/desk/MDM/Case/started"/>
      </dimension>
      <dimension id="Answered_in_time" displayName="Answered in time">
        <attribute level="1" attributeSource="/desk/MDM/Case/Answered_in_time"/>
      </dimension>
      <dimension id="team" displayName="team">
        <attribute level="1" attributeSource="/desk/MDM/Case/last_team"/>
      </dimension>
      <dimension id="last_activity" displayName="last activity">
        <attribute level="1" attributeSource="/desk/MDM/Case/last_activity"/>
      </dimension>
    </cube>
  </dimensionalModel>
  <bs:parameter id="limit_for_Answered" type="xsd:duration" value="PT4H" description="From Opened"/>
  <bs:parameter id="time_kept_open" type="xsd:duration" value="P1D" description="After a case has ended. A later event starts a new case."/>
</mm:monitor>
