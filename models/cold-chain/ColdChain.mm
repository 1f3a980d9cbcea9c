<?xml version="1.0" encoding="UTF-8"?>
<mm:monitor id="ColdChain" displayName="Cold chain"
    timestamp="2026-12-31T00:00:00Z"
    xmlns:mm="http://www.ibm.com/xmlns/prod/websphere/monitoring/8.0/mm"
    xmlns:bs="urn:bamstudio:1"
    xmlns:xsd="http://www.w3.org/2001/XMLSchema">
  <description>Watches the temperature of made-up shipments. Two rules raise an alert when one stays too warm or its sensor falls silent.</description>
  <monitorDetailsModel id="MDM">
    <monitoringContext id="Shipment" displayName="Shipment">
      <trigger id="has_arrived" displayName="has arrived" terminateContext="true">
        <onEvent ref="unloaded"/>
      </trigger>

      <inboundEvent id="loaded" displayName="loaded" extensionName="Loaded"
          noCorrelationMatches="createNewContext" oneCorrelationMatch="ignore">
        <correlationPredicate expression="loaded/extendedData/shipment = shipment"/>
      </inboundEvent>

      <inboundEvent id="reading" displayName="reading" extensionName="Reading"
          noCorrelationMatches="ignore" oneCorrelationMatch="deliverEvent">
        <correlationPredicate expression="reading/extendedData/shipment = shipment"/>
      </inboundEvent>

      <inboundEvent id="unloaded" displayName="unloaded" extensionName="Unloaded"
          noCorrelationMatches="ignore" oneCorrelationMatch="deliverEvent">
        <correlationPredicate expression="unloaded/extendedData/shipment = shipment"/>
      </inboundEvent>

      <metric id="shipment" displayName="shipment" type="xsd:string" isPartOfKey="true">
        <map>
          <outputValue><singleValue expression="loaded/extendedData/shipment"/></outputValue>
        </map>
      </metric>

      <metric id="carrier" displayName="carrier" type="xsd:string">
        <map>
          <outputValue><singleValue expression="loaded/extendedData/carrier"/></outputValue>
        </map>
      </metric>

      <metric id="limit" displayName="limit" type="xsd:decimal">
        <map>
          <outputValue><singleValue expression="loaded/extendedData/limit"/></outputValue>
        </map>
      </metric>

      <metric id="temperature" displayName="temperature" type="xsd:decimal">
        <map>
          <outputValue><singleValue expression="reading/extendedData/temperature"/></outputValue>
        </map>
      </metric>

      <metric id="highest_temperature" displayName="highest temperature" type="xsd:decimal" bs:keep="highest">
        <map>
          <outputValue><singleValue expression="reading/extendedData/temperature"/></outputValue>
        </map>
      </metric>

      <stopwatch id="time_above_limit" displayName="time above the limit" type="xsd:duration" bs:while="temperature gt limit"/>

      <bs:sustained id="stays_cold" displayName="stays cold" condition="temperature gt limit" for="duration('PT15M')">
        <description>A shipment that has violated this is spoiled.</description>
      </bs:sustained>

      <bs:heartbeat id="keeps_reporting" displayName="keeps reporting" every="duration('PT30M')">
        <bs:on ref="reading"/>
      </bs:heartbeat>
    </monitoringContext>
  </monitorDetailsModel>
  <kpiModel id="KM">
    <kpiContext id="Fleet" displayName="Fleet">
      <kpi id="share_spoiled" displayName="share spoiled" type="xsd:decimal">
        <aggregatedDefinition aggregationType="bs:share">
          <monitoringContext ref="/ColdChain/MDM/Shipment"/>
          <metric ref="/ColdChain/MDM/Shipment/shipment"/>
          <bs:condition expression="stays_cold/verdict = 'violated'"/>
        </aggregatedDefinition>
      </kpi>

      <kpi id="warmest_reading" displayName="warmest reading" type="xsd:decimal" decimalPrecision="1">
        <aggregatedDefinition aggregationType="max">
          <monitoringContext ref="/ColdChain/MDM/Shipment"/>
          <metric ref="/ColdChain/MDM/Shipment/highest_temperature"/>
        </aggregatedDefinition>
      </kpi>
    </kpiContext>
  </kpiModel>
  <dimensionalModel id="DMM">
    <cube id="Shipments" displayName="Shipments" monitoringContext="/ColdChain/MDM/Shipment">
      <measure id="spoiled" displayName="share spoiled" aggregationType="bs:share" source="/ColdChain/MDM/Shipment/shipment">
        <bs:condition expression="stays_cold/verdict = 'violated'"/>
      </measure>
      <measure id="time_above_limit" displayName="time above the limit" aggregationType="sum" source="/ColdChain/MDM/Shipment/time_above_limit"/>
      <dimension id="carrier" displayName="carrier">
        <attribute level="1" attributeSource="/ColdChain/MDM/Shipment/carrier"/>
      </dimension>
    </cube>
  </dimensionalModel>
</mm:monitor>
