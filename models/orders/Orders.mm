<?xml version="1.0" encoding="UTF-8"?>
<mm:monitor id="Orders" displayName="Orders and parcels"
    timestamp="2026-12-25T00:00:00Z"
    xmlns:mm="http://www.ibm.com/xmlns/prod/websphere/monitoring/8.0/mm"
    xmlns:bs="urn:bamstudio:1"
    xmlns:xsd="http://www.w3.org/2001/XMLSchema">
  <description>Follows each order through its parcels to the door, and reports what is late. It shows nested contexts and reordering.</description>
  <monitorDetailsModel id="MDM" displayName="Orders and parcels">
    <monitoringContext id="Order" displayName="Order" eventSequenceIDPath="*/extendedData/step">
      <description>The shop numbers the events of each order, so a reorder delay can put them back in sequence.</description>

      <trigger id="is_complete" displayName="is complete" terminateContext="true">
        <onValueChange ref="items_to_come"/>
        <gatingCondition expression="items_to_come le 0"/>
      </trigger>

      <trigger id="is_void" displayName="is void" terminateContext="true">
        <onEvent ref="cancelled"/>
      </trigger>

      <inboundEvent id="placed" displayName="placed" extensionName="Order_Placed"
          noCorrelationMatches="createNewContext" oneCorrelationMatch="deliverEvent">
        <correlationPredicate expression="placed/extendedData/order = order"/>
      </inboundEvent>

      <inboundEvent id="cancelled" displayName="cancelled" extensionName="Order_Cancelled"
          noCorrelationMatches="ignore" oneCorrelationMatch="deliverEvent">
        <correlationPredicate expression="cancelled/extendedData/order = order"/>
      </inboundEvent>

      <outboundEvent id="wake_the_warehouse" displayName="wake the warehouse" extensionName="Order_Forgotten">
        <map>
          <trigger ref="dispatch"/>
          <outputValue>
            <assignments>
              <assignment leftValue="wake_the_warehouse/extendedData/order" rightValue="order"/>
              <assignment leftValue="wake_the_warehouse/extendedData/value" rightValue="value"/>
            </assignments>
          </outputValue>
        </map>
      </outboundEvent>

      <metric id="order" displayName="order" type="xsd:string" isPartOfKey="true">
        <map>
          <outputValue><singleValue expression="placed/extendedData/order"/></outputValue>
        </map>
      </metric>

      <metric id="items_to_come" displayName="items to come" type="xsd:integer">
        <map>
          <outputValue><singleValue expression="placed/extendedData/items"/></outputValue>
        </map>
        <map>
          <trigger ref="Parcel/delivered"/>
          <outputValue><singleValue expression="items_to_come - Parcel/items"/></outputValue>
        </map>
      </metric>

      <metric id="value" displayName="value" type="xsd:decimal">
        <map>
          <outputValue><singleValue expression="placed/extendedData/value"/></outputValue>
        </map>
      </metric>

      <metric id="placed_at" displayName="placed at" type="xsd:dateTime">
        <map>
          <outputValue><singleValue expression="placed/predefinedData/creationTime"/></outputValue>
        </map>
      </metric>

      <metric id="outcome" displayName="outcome" type="xsd:string">
        <defaultValue><singleValue expression="'open'"/></defaultValue>
        <map>
          <trigger ref="is_complete"/>
          <outputValue><singleValue expression="'delivered'"/></outputValue>
        </map>
        <map>
          <trigger ref="is_void"/>
          <outputValue><singleValue expression="'cancelled'"/></outputValue>
        </map>
      </metric>

      <counter id="parcels" displayName="parcels" type="xsd:integer">
        <incrementedWhen ref="Parcel/dispatched"/>
      </counter>

      <stopwatch id="age" displayName="age" type="xsd:duration">
        <description>It stops when the order ends.</description>
        <startedWhen ref="placed"/>
      </stopwatch>

      <bs:promise id="dispatch" displayName="dispatch" within="time_to_dispatch" alerts="false">
        <description>In place of the usual alerts, the warehouse gets an event of its own.</description>
        <bs:until ref="Parcel/dispatched"/>
        <bs:cancelledBy ref="is_void"/>
        <bs:cancelledBy ref="is_complete"/>
      </bs:promise>

      <monitoringContext id="Parcel" displayName="Parcel">
        <description>One of the parcels in which an order is sent.</description>

        <trigger id="is_overdue" displayName="is overdue">
          <evaluationTime hours="1"/>
          <gatingCondition expression="time_on_the_road gt time_to_deliver"/>
        </trigger>

        <trigger id="is_done" displayName="is done" terminateContext="true">
          <onEvent ref="delivered"/>
        </trigger>

        <inboundEvent id="dispatched" displayName="dispatched" extensionName="Parcel_Dispatched"
            noCorrelationMatches="createNewContext" oneCorrelationMatch="deliverEvent">
          <description>The part of the correlation that reads ../order finds the parent of a new parcel.</description>
          <correlationPredicate expression="dispatched/extendedData/order = ../order and dispatched/extendedData/parcel = parcel"/>
        </inboundEvent>

        <inboundEvent id="delivered" displayName="delivered" extensionName="Parcel_Delivered"
            noCorrelationMatches="ignore" oneCorrelationMatch="deliverEvent">
          <correlationPredicate expression="delivered/extendedData/order = ../order and delivered/extendedData/parcel = parcel"/>
        </inboundEvent>

        <outboundEvent id="chase_the_carrier" displayName="chase the carrier" extensionName="Parcel_Overdue">
          <map>
            <trigger ref="is_overdue"/>
            <outputValue>
              <assignments>
                <assignment leftValue="chase_the_carrier/extendedData/order" rightValue="../order"/>
                <assignment leftValue="chase_the_carrier/extendedData/parcel" rightValue="parcel"/>
                <assignment leftValue="chase_the_carrier/extendedData/carrier" rightValue="carrier"/>
              </assignments>
            </outputValue>
          </map>
        </outboundEvent>

        <metric id="parcel" displayName="parcel" type="xsd:integer" isPartOfKey="true">
          <map>
            <outputValue><singleValue expression="dispatched/extendedData/parcel"/></outputValue>
          </map>
        </metric>

        <metric id="carrier" displayName="carrier" type="xsd:string">
          <map>
            <outputValue><singleValue expression="dispatched/extendedData/carrier"/></outputValue>
          </map>
        </metric>

        <metric id="items" displayName="items" type="xsd:integer">
          <map>
            <outputValue><singleValue expression="dispatched/extendedData/items"/></outputValue>
          </map>
        </metric>

        <metric id="on_time" displayName="on time" type="xsd:boolean">
          <description>Empty while the parcel is on the road and not yet overdue.</description>
          <map>
            <trigger ref="is_overdue"/>
            <outputValue><singleValue expression="false()"/></outputValue>
          </map>
          <map>
            <trigger ref="delivered"/>
            <outputValue><singleValue expression="time_on_the_road le time_to_deliver"/></outputValue>
          </map>
        </metric>

        <stopwatch id="time_on_the_road" displayName="time on the road" type="xsd:duration">
          <startedWhen ref="dispatched"/>
          <stoppedWhen ref="delivered"/>
        </stopwatch>
      </monitoringContext>
    </monitoringContext>
  </monitorDetailsModel>
  <kpiModel id="KM">
    <kpiContext id="Shop" displayName="Shop">
      <trigger id="backlog_is_high" displayName="backlog is high">
        <onEvent ref="order_came"/>
        <gatingCondition expression="open_orders ge most_open_orders"/>
      </trigger>

      <inboundEvent id="order_came" displayName="order came" extensionName="Order_Placed"/>

      <outboundEvent id="call_in_help" displayName="call in help" extensionName="Backlog_High">
        <map>
          <trigger ref="backlog_is_high"/>
          <outputValue>
            <assignments>
              <assignment leftValue="call_in_help/extendedData/orders" rightValue="open_orders"/>
            </assignments>
          </outputValue>
        </map>
      </outboundEvent>

      <kpi id="open_orders" displayName="open orders" type="xsd:integer">
        <range displayName="normal" color="#2A9657"><startValue value="0"/><endValue value="15"/></range>
        <range displayName="busy" color="#E0A020"><startValue value="15"/><endValue value="25"/></range>
        <range displayName="high" color="#E0484E"><startValue value="25"/><endValue value="40"/></range>
        <aggregatedDefinition aggregationType="count">
          <monitoringContext ref="/Orders/MDM/Order"/>
          <metric ref="/Orders/MDM/Order/order"/>
          <metricFilter ref="/Orders/MDM/Order/outcome" operator="equals"><value>'open'</value></metricFilter>
        </aggregatedDefinition>
      </kpi>

      <kpi id="parcels_on_time" displayName="parcels on time" type="xsd:decimal">
        <target value="0.9"/>
        <range displayName="poor" color="#E0484E"><startValue value="0.5"/><endValue value="0.8"/></range>
        <range displayName="fair" color="#E0A020"><startValue value="0.8"/><endValue value="0.9"/></range>
        <range displayName="good" color="#2A9657"><startValue value="0.9"/><endValue value="1.01"/></range>
        <aggregatedDefinition aggregationType="bs:share">
          <monitoringContext ref="/Orders/MDM/Order/Parcel"/>
          <metric ref="/Orders/MDM/Order/Parcel/on_time"/>
          <bs:condition expression="on_time"/>
        </aggregatedDefinition>
      </kpi>

      <kpi id="sales_in_7_days" displayName="sales in 7 days" type="xsd:decimal" currency="EUR" decimalPrecision="0">
        <aggregatedDefinition aggregationType="sum">
          <monitoringContext ref="/Orders/MDM/Order"/>
          <metric ref="/Orders/MDM/Order/value"/>
          <metricFilter ref="/Orders/MDM/Order/outcome" operator="notEquals"><value>'cancelled'</value></metricFilter>
          <dateTimeMetricFilter ref="/Orders/MDM/Order/placed_at"><rollingPeriod numPeriods="7" periodType="days"/></dateTimeMetricFilter>
        </aggregatedDefinition>
      </kpi>

      <kpi id="median_delivery" displayName="median delivery" type="xsd:duration">
        <target value="P2D"/>
        <aggregatedDefinition aggregationType="median">
          <monitoringContext ref="/Orders/MDM/Order"/>
          <metric ref="/Orders/MDM/Order/age"/>
          <metricFilter ref="/Orders/MDM/Order/outcome" operator="equals"><value>'delivered'</value></metricFilter>
        </aggregatedDefinition>
      </kpi>

      <kpi id="nine_in_ten_within" displayName="nine in ten within" type="xsd:duration">
        <aggregatedDefinition aggregationType="bs:percentile" bs:percentile="90">
          <monitoringContext ref="/Orders/MDM/Order"/>
          <metric ref="/Orders/MDM/Order/age"/>
          <metricFilter ref="/Orders/MDM/Order/outcome" operator="equals"><value>'delivered'</value></metricFilter>
        </aggregatedDefinition>
      </kpi>
    </kpiContext>
  </kpiModel>
  <dimensionalModel id="DMM">
    <cube id="Shipping" displayName="Shipping" monitoringContext="/Orders/MDM/Order/Parcel">
      <measure id="items" displayName="items" aggregationType="sum" source="/Orders/MDM/Order/Parcel/items"/>
      <measure id="average_time" displayName="average time" aggregationType="avg" source="/Orders/MDM/Order/Parcel/time_on_the_road"/>
      <measure id="longest_time" displayName="longest time" aggregationType="max" source="/Orders/MDM/Order/Parcel/time_on_the_road"/>
      <dimension id="carrier" displayName="carrier">
        <attribute level="1" attributeSource="/Orders/MDM/Order/Parcel/carrier"/>
      </dimension>
    </cube>
  </dimensionalModel>
  <visualModel id="VM">
    <visualization context="/Orders/MDM/Order">
      <shapeSets>
        <shapeSet id="sent"><shapes>sent</shapes></shapeSet>
        <shapeSet id="done"><shapes>done</shapes></shapeSet>
        <shapeSet id="value"><shapes>value</shapes></shapeSet>
        <shapeSet id="parcels"><shapes>parcels</shapes></shapeSet>
        <shapeSet id="to_come"><shapes>to_come</shapes></shapeSet>
        <shapeSet id="outcome"><shapes>outcome</shapes></shapeSet>
        <shapeSet id="age"><shapes>age</shapes></shapeSet>
      </shapeSets>
      <actions>
        <setText textValue="concat(value, ' EUR')"><shapeSet ref="value"/></setText>
        <setText textValue="concat(parcels, ' sent')"><shapeSet ref="parcels"/></setText>
        <setText textValue="concat(items_to_come, ' to come')"><shapeSet ref="to_come"/></setText>
        <setText textValue="outcome"><shapeSet ref="outcome"/></setText>
        <setText textValue="age"><shapeSet ref="age"/></setText>
        <setColor condition="dispatch/verdict = 'violated'" fillColor="#E0484E"><shapeSet ref="sent"/></setColor>
        <setColor condition="parcels gt 0" fillColor="#2A9657"><shapeSet ref="sent"/></setColor>
        <setColor condition="outcome = 'delivered'" fillColor="#2A9657"><shapeSet ref="done"/></setColor>
        <setColor condition="outcome = 'cancelled'" fillColor="#E0A020"><shapeSet ref="done"/></setColor>
      </actions>
      <svgDocument><import location="order.svg"/></svgDocument>
    </visualization>
  </visualModel>
  <bs:parameter id="time_to_dispatch" type="xsd:duration" value="P1D" description="From the order to its first parcel"/>
  <bs:parameter id="time_to_deliver" type="xsd:duration" value="P2D" description="For one parcel on the road"/>
  <bs:parameter id="most_open_orders" type="xsd:integer" value="25" description="What the warehouse can handle"/>
</mm:monitor>
