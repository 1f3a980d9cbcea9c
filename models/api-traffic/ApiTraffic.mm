<?xml version="1.0" encoding="UTF-8"?>
<mm:monitor id="ApiTraffic" displayName="Web API traffic"
    timestamp="2026-12-26T00:00:00Z"
    xmlns:mm="http://www.ibm.com/xmlns/prod/websphere/monitoring/8.0/mm"
    xmlns:bs="urn:bamstudio:1"
    xmlns:xsd="http://www.w3.org/2001/XMLSchema">
  <description>Counts the requests to each path of an API, and reports bursts. It shows a WSO2 stream and the service.</description>
  <monitorDetailsModel id="MDM" displayName="Web API traffic">
    <monitoringContext id="Endpoint" displayName="Endpoint">
      <description>One path on one server.</description>

      <trigger id="minute_is_over" displayName="minute is over" isRepeatable="true">
        <description>The minutes of an endpoint count from its first request.</description>
        <evaluationTime minutes="1"/>
        <gatingCondition expression="hits_this_minute gt 0"/>
      </trigger>

      <trigger id="is_flooded" displayName="is flooded">
        <onValueChange ref="hits_this_minute"/>
        <gatingCondition expression="hits_this_minute gt most_hits_a_minute"/>
      </trigger>

      <inboundEvent id="request" displayName="request" extensionName="HttpEventStream"
          noCorrelationMatches="createNewContext" oneCorrelationMatch="deliverEvent">
        <correlationPredicate expression="request/extendedData/meta_server = server and request/extendedData/request-path = path"/>
      </inboundEvent>

      <outboundEvent id="report_the_burst" displayName="report the burst" extensionName="BurstStream">
        <map>
          <trigger ref="is_flooded"/>
          <outputValue>
            <assignments>
              <assignment leftValue="report_the_burst/extendedData/server" rightValue="server"/>
              <assignment leftValue="report_the_burst/extendedData/path" rightValue="path"/>
              <assignment leftValue="report_the_burst/extendedData/hits" rightValue="hits_this_minute"/>
            </assignments>
          </outputValue>
        </map>
      </outboundEvent>

      <metric id="server" displayName="server" type="xsd:string" isPartOfKey="true">
        <map>
          <outputValue><singleValue expression="request/extendedData/meta_server"/></outputValue>
        </map>
      </metric>

      <metric id="path" displayName="path" type="xsd:string" isPartOfKey="true">
        <map>
          <outputValue><singleValue expression="request/extendedData/request-path"/></outputValue>
        </map>
      </metric>

      <metric id="last_hit" displayName="last hit" type="xsd:dateTime">
        <map>
          <trigger ref="request"/>
          <outputValue><singleValue expression="current-dateTime()"/></outputValue>
        </map>
      </metric>

      <counter id="hits" displayName="hits" type="xsd:integer">
        <incrementedWhen ref="request"/>
      </counter>

      <counter id="hits_this_minute" displayName="hits this minute" type="xsd:integer">
        <incrementedWhen ref="request"/>
        <setToZeroWhen ref="minute_is_over"/>
      </counter>
    </monitoringContext>
  </monitorDetailsModel>
  <kpiModel id="KM">
    <kpiContext id="Api" displayName="API">
      <kpi id="all_hits" displayName="hits" type="xsd:integer">
        <aggregatedDefinition aggregationType="sum">
          <monitoringContext ref="/ApiTraffic/MDM/Endpoint"/>
          <metric ref="/ApiTraffic/MDM/Endpoint/hits"/>
        </aggregatedDefinition>
      </kpi>

      <kpi id="endpoints_in_use" displayName="endpoints hit in 15 minutes" type="xsd:integer">
        <aggregatedDefinition aggregationType="count">
          <monitoringContext ref="/ApiTraffic/MDM/Endpoint"/>
          <metric ref="/ApiTraffic/MDM/Endpoint/path"/>
          <dateTimeMetricFilter ref="/ApiTraffic/MDM/Endpoint/last_hit"><rollingPeriod numPeriods="15" periodType="minutes"/></dateTimeMetricFilter>
        </aggregatedDefinition>
      </kpi>

      <kpi id="most_hits_now" displayName="most hits this minute" type="xsd:integer">
        <range displayName="normal" color="#2A9657"><startValue value="0"/><endValue value="15"/></range>
        <range displayName="busy" color="#E0A020"><startValue value="15"/><endValue value="21"/></range>
        <range displayName="flooded" color="#E0484E"><startValue value="21"/><endValue value="40"/></range>
        <aggregatedDefinition aggregationType="max">
          <monitoringContext ref="/ApiTraffic/MDM/Endpoint"/>
          <metric ref="/ApiTraffic/MDM/Endpoint/hits_this_minute"/>
        </aggregatedDefinition>
      </kpi>
    </kpiContext>
  </kpiModel>
  <dimensionalModel id="DMM">
    <cube id="Traffic" displayName="Traffic" monitoringContext="/ApiTraffic/MDM/Endpoint">
      <measure id="hits" displayName="hits" aggregationType="sum" source="/ApiTraffic/MDM/Endpoint/hits"/>
      <dimension id="path" displayName="path">
        <attribute level="1" attributeSource="/ApiTraffic/MDM/Endpoint/path"/>
      </dimension>
      <dimension id="server" displayName="server">
        <attribute level="1" attributeSource="/ApiTraffic/MDM/Endpoint/server"/>
      </dimension>
    </cube>
  </dimensionalModel>
  <bs:parameter id="most_hits_a_minute" type="xsd:integer" value="20" description="For one path on one server"/>
</mm:monitor>
