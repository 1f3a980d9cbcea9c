<?xml version="1.0" encoding="UTF-8"?>
<mm:monitor id="ServiceDesk" displayName="Service desk" bs:timezone="Europe/Berlin"
    timestamp="2026-12-26T00:00:00Z"
    xmlns:mm="http://www.ibm.com/xmlns/prod/websphere/monitoring/8.0/mm"
    xmlns:bs="urn:bamstudio:1"
    xmlns:xsd="http://www.w3.org/2001/XMLSchema">
  <description>Holds made-up tickets to deadlines in working hours, by priority. The clock pauses while the customer is asked, and a ticket can be reopened.</description>
  <monitorDetailsModel id="MDM">
    <monitoringContext id="Ticket" displayName="Ticket">
      <trigger id="reply_is_overdue" displayName="reply is overdue">
        <description>The deadline goes away with the first reply.</description>
        <bs:evaluateAt expression="if (empty(reply_in_time)) then reply_due else ()"/>
      </trigger>

      <trigger id="solution_is_overdue" displayName="solution is overdue">
        <bs:evaluateAfter ref="work_time" expression="time_to_solve"/>
      </trigger>

      <trigger id="is_closed" displayName="is closed" terminateContext="true">
        <description>Until then, the customer can reopen it.</description>
        <bs:evaluateAt expression="solved_at + time_to_reopen"/>
      </trigger>

      <inboundEvent id="opened" displayName="opened" extensionName="Opened"
          noCorrelationMatches="createNewContext" oneCorrelationMatch="ignore">
        <correlationPredicate expression="opened/extendedData/ticket = ticket"/>
      </inboundEvent>

      <inboundEvent id="replied" displayName="replied" extensionName="Replied"
          noCorrelationMatches="ignore" oneCorrelationMatch="deliverEvent">
        <correlationPredicate expression="replied/extendedData/ticket = ticket"/>
      </inboundEvent>

      <inboundEvent id="customer_asked" displayName="customer asked" extensionName="Customer_Asked"
          noCorrelationMatches="ignore" oneCorrelationMatch="deliverEvent">
        <correlationPredicate expression="customer_asked/extendedData/ticket = ticket"/>
      </inboundEvent>

      <inboundEvent id="customer_answered" displayName="customer answered" extensionName="Customer_Answered"
          noCorrelationMatches="ignore" oneCorrelationMatch="deliverEvent">
        <correlationPredicate expression="customer_answered/extendedData/ticket = ticket"/>
      </inboundEvent>

      <inboundEvent id="solved" displayName="solved" extensionName="Solved"
          noCorrelationMatches="ignore" oneCorrelationMatch="deliverEvent">
        <correlationPredicate expression="solved/extendedData/ticket = ticket"/>
      </inboundEvent>

      <inboundEvent id="reopened" displayName="reopened" extensionName="Reopened"
          noCorrelationMatches="ignore" oneCorrelationMatch="deliverEvent">
        <correlationPredicate expression="reopened/extendedData/ticket = ticket"/>
      </inboundEvent>

      <outboundEvent id="chase_the_reply" displayName="chase the reply" extensionName="Reply_Overdue">
        <map>
          <trigger ref="reply_is_overdue"/>
          <outputValue>
            <assignments>
              <assignment leftValue="chase_the_reply/extendedData/ticket" rightValue="ticket"/>
              <assignment leftValue="chase_the_reply/extendedData/priority" rightValue="priority"/>
            </assignments>
          </outputValue>
        </map>
      </outboundEvent>

      <outboundEvent id="tell_the_team_lead" displayName="tell the team lead" extensionName="Solution_Overdue">
        <map>
          <trigger ref="solution_is_overdue"/>
          <outputValue>
            <assignments>
              <assignment leftValue="tell_the_team_lead/extendedData/ticket" rightValue="ticket"/>
              <assignment leftValue="tell_the_team_lead/extendedData/priority" rightValue="priority"/>
            </assignments>
          </outputValue>
        </map>
      </outboundEvent>

      <metric id="ticket" displayName="ticket" type="xsd:string" isPartOfKey="true">
        <map>
          <outputValue><singleValue expression="opened/extendedData/ticket"/></outputValue>
        </map>
      </metric>

      <metric id="priority" displayName="priority" type="xsd:string">
        <map>
          <outputValue><singleValue expression="opened/extendedData/priority"/></outputValue>
        </map>
      </metric>

      <metric id="opened_at" displayName="opened at" type="xsd:dateTime">
        <map>
          <outputValue><singleValue expression="opened/predefinedData/creationTime"/></outputValue>
        </map>
      </metric>

      <metric id="time_to_reply" displayName="time to reply" type="xsd:duration" bs:hidden="true">
        <map>
          <outputValue><singleValue expression="if (priority = 'urgent') then urgent_reply else usual_reply"/></outputValue>
        </map>
      </metric>

      <metric id="time_to_solve" displayName="time to solve" type="xsd:duration" bs:hidden="true">
        <map>
          <outputValue><singleValue expression="if (priority = 'urgent') then urgent_solution else usual_solution"/></outputValue>
        </map>
      </metric>

      <metric id="reply_due" displayName="reply due" type="xsd:dateTime">
        <map>
          <outputValue><singleValue expression="bs:add-working-time(opened_at, time_to_reply, 'Office')"/></outputValue>
        </map>
      </metric>

      <metric id="reply_in_time" displayName="reply in time" type="xsd:boolean">
        <description>Empty while the reply is pending.</description>
        <map>
          <trigger ref="reply_is_overdue"/>
          <outputValue><singleValue expression="false()"/></outputValue>
        </map>
        <map>
          <trigger ref="replied"/>
          <outputValue><singleValue expression="if (empty(reply_in_time)) then true() else reply_in_time"/></outputValue>
        </map>
      </metric>

      <metric id="solved_at" displayName="solved at" type="xsd:dateTime">
        <map>
          <outputValue><singleValue expression="solved/predefinedData/creationTime"/></outputValue>
        </map>
        <map>
          <trigger ref="reopened"/>
          <outputValue><singleValue expression="()"/></outputValue>
        </map>
      </metric>

      <metric id="solution_in_time" displayName="solution in time" type="xsd:boolean">
        <description>Empty while the ticket is open and not yet overdue.</description>
        <map>
          <trigger ref="solution_is_overdue"/>
          <outputValue><singleValue expression="false()"/></outputValue>
        </map>
        <map>
          <trigger ref="solved"/>
          <outputValue><singleValue expression="work_time lt time_to_solve"/></outputValue>
        </map>
        <map>
          <trigger ref="reopened"/>
          <outputValue><singleValue expression="if (work_time lt time_to_solve) then () else false()"/></outputValue>
        </map>
      </metric>

      <counter id="reopenings" displayName="reopenings" type="xsd:integer">
        <incrementedWhen ref="reopened"/>
      </counter>

      <stopwatch id="work_time" displayName="work time" type="xsd:duration" bs:calendar="Office">
        <description>The working time for which the ticket has been with us.</description>
        <startedWhen ref="opened"/>
        <startedWhen ref="customer_answered"/>
        <startedWhen ref="reopened"/>
        <stoppedWhen ref="customer_asked"/>
        <stoppedWhen ref="solved"/>
      </stopwatch>
    </monitoringContext>
  </monitorDetailsModel>
  <kpiModel id="KM">
    <kpiContext id="Desk" displayName="Desk">
      <kpi id="replies_in_time" displayName="replies in time" type="xsd:decimal">
        <target value="0.9"/>
        <range displayName="poor" color="#E0484E"><startValue value="0.5"/><endValue value="0.8"/></range>
        <range displayName="fair" color="#E0A020"><startValue value="0.8"/><endValue value="0.9"/></range>
        <range displayName="good" color="#2A9657"><startValue value="0.9"/><endValue value="1.01"/></range>
        <aggregatedDefinition aggregationType="bs:share">
          <monitoringContext ref="/ServiceDesk/MDM/Ticket"/>
          <metric ref="/ServiceDesk/MDM/Ticket/reply_in_time"/>
          <bs:condition expression="reply_in_time"/>
        </aggregatedDefinition>
      </kpi>

      <kpi id="solved_in_time" displayName="solved in time" type="xsd:decimal">
        <target value="0.85"/>
        <range displayName="poor" color="#E0484E"><startValue value="0.5"/><endValue value="0.75"/></range>
        <range displayName="fair" color="#E0A020"><startValue value="0.75"/><endValue value="0.85"/></range>
        <range displayName="good" color="#2A9657"><startValue value="0.85"/><endValue value="1.01"/></range>
        <aggregatedDefinition aggregationType="bs:share">
          <monitoringContext ref="/ServiceDesk/MDM/Ticket"/>
          <metric ref="/ServiceDesk/MDM/Ticket/solution_in_time"/>
          <bs:condition expression="solution_in_time"/>
        </aggregatedDefinition>
      </kpi>

      <kpi id="open_tickets" displayName="open tickets" type="xsd:integer">
        <aggregatedDefinition aggregationType="count">
          <monitoringContext ref="/ServiceDesk/MDM/Ticket"/>
          <metric ref="/ServiceDesk/MDM/Ticket/ticket"/>
          <metricFilter ref="/ServiceDesk/MDM/Ticket/solved_at" operator="isNull"/>
        </aggregatedDefinition>
      </kpi>

      <kpi id="median_work_time" displayName="median work time" type="xsd:duration">
        <aggregatedDefinition aggregationType="median">
          <monitoringContext ref="/ServiceDesk/MDM/Ticket"/>
          <metric ref="/ServiceDesk/MDM/Ticket/work_time"/>
          <metricFilter ref="/ServiceDesk/MDM/Ticket/solved_at" operator="isNotNull"/>
        </aggregatedDefinition>
      </kpi>

      <kpi id="reopened_tickets" displayName="reopened tickets" type="xsd:integer">
        <aggregatedDefinition aggregationType="count">
          <monitoringContext ref="/ServiceDesk/MDM/Ticket"/>
          <metric ref="/ServiceDesk/MDM/Ticket/ticket"/>
          <metricFilter ref="/ServiceDesk/MDM/Ticket/reopenings" operator="greaterThan"><value>0</value></metricFilter>
        </aggregatedDefinition>
      </kpi>
    </kpiContext>
  </kpiModel>
  <dimensionalModel id="DMM">
    <cube id="Tickets" displayName="Tickets" monitoringContext="/ServiceDesk/MDM/Ticket" bs:timezone="Europe/Berlin">
      <measure id="mean_work_time" displayName="mean work time" aggregationType="avg" source="/ServiceDesk/MDM/Ticket/work_time"/>
      <measure id="reopenings" displayName="reopenings" aggregationType="sum" source="/ServiceDesk/MDM/Ticket/reopenings"/>
      <dimension id="opening" displayName="opening">
        <attribute level="1" attributeSource="/ServiceDesk/MDM/Ticket/opened_at"/>
      </dimension>
      <dimension id="priority" displayName="priority">
        <attribute level="1" attributeSource="/ServiceDesk/MDM/Ticket/priority"/>
      </dimension>
    </cube>
  </dimensionalModel>
  <bs:calendar id="Office" displayName="Office" timezone="Europe/Berlin">
    <bs:hours days="Mon-Fri" from="09:00" to="17:00"/>
    <bs:holiday displayName="New Year" date="01-01"/>
    <bs:holiday displayName="Good Friday" date="2026-04-03"/>
    <bs:holiday displayName="Easter Monday" date="2026-04-06"/>
    <bs:holiday displayName="Christmas" date="12-25"/>
  </bs:calendar>
  <bs:parameter id="urgent_reply" type="xsd:duration" value="PT1H" description="In working time, as are the next three"/>
  <bs:parameter id="usual_reply" type="xsd:duration" value="PT4H"/>
  <bs:parameter id="urgent_solution" type="xsd:duration" value="PT8H"/>
  <bs:parameter id="usual_solution" type="xsd:duration" value="PT24H" description="Three working days"/>
  <bs:parameter id="time_to_reopen" type="xsd:duration" value="P7D" description="After the solution"/>
</mm:monitor>
