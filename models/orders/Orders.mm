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

      <trigger id="is_forgotten" displayName="is forgotten">
        <description>Nothing has left the warehouse in time.</description>
        <evaluationTime hours="1"/>
        <gatingCondition expression="parcels = 0 and age ge time_to_dispatch"/>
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
          <trigger ref="is_forgotten"/>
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

        <stopwatch id="time_on_the_road" displayName="time on the road" type="xsd:duration">
          <startedWhen ref="dispatched"/>
          <stoppedWhen ref="delivered"/>
        </stopwatch>
      </monitoringContext>
    </monitoringContext>
  </monitorDetailsModel>
  <bs:parameter id="time_to_dispatch" type="xsd:duration" value="P1D" description="From the order to its first parcel"/>
  <bs:parameter id="time_to_deliver" type="xsd:duration" value="P2D" description="For one parcel on the road"/>
</mm:monitor>
