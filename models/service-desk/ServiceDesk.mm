<?xml version="1.0" encoding="UTF-8"?>
<mm:monitor id="ServiceDesk" displayName="Service desk" bs:timezone="Europe/Berlin"
    timestamp="2026-12-26T00:00:00Z"
    xmlns:mm="http://www.ibm.com/xmlns/prod/websphere/monitoring/8.0/mm"
    xmlns:bs="urn:bamstudio:1"
    xmlns:xsd="http://www.w3.org/2001/XMLSchema">
  <description>Holds made-up tickets to two promises in working hours, by priority. The clock pauses while the customer is asked, and a ticket can be reopened.</description>
  <monitorDetailsModel id="MDM">
    <monitoringContext id="Ticket" displayName="Ticket" bs:closedAt="solved_at">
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

      <metric id="status" displayName="status" type="xsd:string">
        <map>
          <trigger ref="opened"/>
          <outputValue><singleValue expression="'open'"/></outputValue>
        </map>
        <map>
          <trigger ref="customer_asked"/>
          <outputValue><singleValue expression="'waiting'"/></outputValue>
        </map>
        <map>
          <trigger ref="customer_answered"/>
          <outputValue><singleValue expression="'open'"/></outputValue>
        </map>
        <map>
          <trigger ref="solved"/>
          <outputValue><singleValue expression="'solved'"/></outputValue>
        </map>
        <map>
          <trigger ref="reopened"/>
          <outputValue><singleValue expression="'open'"/></outputValue>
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

      <counter id="reopenings" displayName="reopenings" type="xsd:integer">
        <incrementedWhen ref="reopened"/>
      </counter>

      <stopwatch id="work_time" displayName="work time" type="xsd:duration" bs:calendar="Office" bs:while="status = 'open'">
        <description>The working time for which the ticket has been with us.</description>
      </stopwatch>

      <bs:promise id="reply" displayName="reply" calendar="Office" target="0.9"
          within="if (priority = 'urgent') then urgent_reply else usual_reply">
        <bs:until ref="replied"/>
      </bs:promise>

      <bs:promise id="solution" displayName="solution" calendar="Office" warnAt="0.75" repeats="true" target="0.85"
          within="if (priority = 'urgent') then urgent_solution else usual_solution">
        <description>A reopened ticket gets its whole time again.</description>
        <bs:from ref="opened"/>
        <bs:from ref="reopened"/>
        <bs:until ref="solved"/>
        <bs:pausedWhile expression="status = 'waiting'"/>
      </bs:promise>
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
          <metric ref="/ServiceDesk/MDM/Ticket/reply/verdict"/>
          <bs:condition expression="reply/verdict = 'met'"/>
          <metricFilter ref="/ServiceDesk/MDM/Ticket/reply/verdict" operator="notEquals"><value>'pending'</value></metricFilter>
        </aggregatedDefinition>
      </kpi>

      <kpi id="solved_in_time" displayName="solved in time" type="xsd:decimal">
        <target value="0.85"/>
        <range displayName="poor" color="#E0484E"><startValue value="0.5"/><endValue value="0.75"/></range>
        <range displayName="fair" color="#E0A020"><startValue value="0.75"/><endValue value="0.85"/></range>
        <range displayName="good" color="#2A9657"><startValue value="0.85"/><endValue value="1.01"/></range>
        <aggregatedDefinition aggregationType="bs:share">
          <monitoringContext ref="/ServiceDesk/MDM/Ticket"/>
          <metric ref="/ServiceDesk/MDM/Ticket/solution/verdict"/>
          <bs:condition expression="solution/verdict = 'met'"/>
          <metricFilter ref="/ServiceDesk/MDM/Ticket/solution/verdict" operator="notEquals"><value>'pending'</value></metricFilter>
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
    <bs:publicHolidays country="DE"/>
  </bs:calendar>
  <bs:parameter id="urgent_reply" type="xsd:duration" value="PT1H" description="In working time, as are the next three"/>
  <bs:parameter id="usual_reply" type="xsd:duration" value="PT4H"/>
  <bs:parameter id="urgent_solution" type="xsd:duration" value="PT8H"/>
  <bs:parameter id="usual_solution" type="xsd:duration" value="PT24H" description="Three working days"/>
  <bs:parameter id="time_to_reopen" type="xsd:duration" value="P7D" description="After the solution"/>
</mm:monitor>
