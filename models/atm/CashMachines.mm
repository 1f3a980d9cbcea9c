<?xml version="1.0" encoding="UTF-8"?>
<mm:monitor id="CashMachines" displayName="Cash machines"
    timestamp="2026-12-25T00:00:00Z"
    xmlns:mm="http://www.ibm.com/xmlns/prod/websphere/monitoring/8.0/mm"
    xmlns:xsd="http://www.w3.org/2001/XMLSchema">
  <description>Follows the cash, the visits and the faults of five machines, and warns before one runs dry.</description>
  <monitorDetailsModel id="MDM" displayName="Cash machines">
    <monitoringContext id="Machine" displayName="Machine">
      <description>One cash machine, from its first refill on.</description>

      <trigger id="cash_is_low" displayName="cash is low">
        <description>Leaves the van enough time to get there.</description>
        <onValueChange ref="cash"/>
        <gatingCondition expression="cash lt 2000"/>
      </trigger>

      <trigger id="pin_is_guessed" displayName="PIN is guessed">
        <description>An owner seldom gets it wrong three times.</description>
        <onValueChange ref="wrong_pins"/>
        <gatingCondition expression="wrong_pins ge 3"/>
      </trigger>

      <trigger id="card_is_stuck" displayName="card is stuck">
        <description>No visit takes ten minutes.</description>
        <evaluationTime minutes="1"/>
        <gatingCondition expression="visit_time gt duration('PT10M')"/>
      </trigger>

      <inboundEvent id="refilled" displayName="refilled" extensionName="Refilled"
          noCorrelationMatches="createNewContext" oneCorrelationMatch="deliverEvent">
        <description>A refill is also how a machine becomes known.</description>
        <correlationPredicate expression="refilled/extendedData/machine = machine"/>
      </inboundEvent>

      <inboundEvent id="card_inserted" displayName="card inserted" extensionName="Card_Moved"
          noCorrelationMatches="ignore" oneCorrelationMatch="deliverEvent">
        <correlationPredicate expression="card_inserted/extendedData/machine = machine"/>
        <filter expression="card_inserted/extendedData/direction = 'in'"/>
      </inboundEvent>

      <inboundEvent id="card_returned" displayName="card returned" extensionName="Card_Moved"
          noCorrelationMatches="ignore" oneCorrelationMatch="deliverEvent">
        <correlationPredicate expression="card_returned/extendedData/machine = machine"/>
        <filter expression="card_returned/extendedData/direction = 'out'"/>
      </inboundEvent>

      <inboundEvent id="pin_refused" displayName="PIN refused" extensionName="Pin_Refused"
          noCorrelationMatches="ignore" oneCorrelationMatch="deliverEvent">
        <correlationPredicate expression="pin_refused/extendedData/machine = machine"/>
      </inboundEvent>

      <inboundEvent id="paid_out" displayName="paid out" extensionName="Paid_Out"
          noCorrelationMatches="ignore" oneCorrelationMatch="deliverEvent">
        <correlationPredicate expression="paid_out/extendedData/machine = machine"/>
      </inboundEvent>

      <inboundEvent id="broke_down" displayName="broke down" extensionName="Broke_Down"
          noCorrelationMatches="ignore" oneCorrelationMatch="deliverEvent">
        <correlationPredicate expression="broke_down/extendedData/machine = machine"/>
      </inboundEvent>

      <inboundEvent id="repaired" displayName="repaired" extensionName="Repaired"
          noCorrelationMatches="ignore" oneCorrelationMatch="deliverEvent">
        <correlationPredicate expression="repaired/extendedData/machine = machine"/>
      </inboundEvent>

      <outboundEvent id="send_the_van" displayName="send the van" extensionName="Low_Cash">
        <map>
          <trigger ref="cash_is_low"/>
          <outputValue>
            <assignments>
              <assignment leftValue="send_the_van/extendedData/machine" rightValue="machine"/>
              <assignment leftValue="send_the_van/extendedData/place" rightValue="place"/>
              <assignment leftValue="send_the_van/extendedData/cash" rightValue="cash"/>
            </assignments>
          </outputValue>
        </map>
      </outboundEvent>

      <outboundEvent id="block_the_card" displayName="block the card" extensionName="Suspect_Card">
        <map>
          <trigger ref="pin_is_guessed"/>
          <outputValue>
            <assignments>
              <assignment leftValue="block_the_card/extendedData/machine" rightValue="machine"/>
              <assignment leftValue="block_the_card/extendedData/card" rightValue="card"/>
            </assignments>
          </outputValue>
        </map>
      </outboundEvent>

      <outboundEvent id="check_the_slot" displayName="check the slot" extensionName="Stuck_Card">
        <map>
          <trigger ref="card_is_stuck"/>
          <outputValue>
            <assignments>
              <assignment leftValue="check_the_slot/extendedData/machine" rightValue="machine"/>
              <assignment leftValue="check_the_slot/extendedData/card" rightValue="card"/>
            </assignments>
          </outputValue>
        </map>
      </outboundEvent>

      <metric id="machine" displayName="machine" type="xsd:string" isPartOfKey="true">
        <map>
          <outputValue><singleValue expression="refilled/extendedData/machine"/></outputValue>
        </map>
      </metric>

      <metric id="place" displayName="place" type="xsd:string">
        <map>
          <outputValue><singleValue expression="refilled/extendedData/place"/></outputValue>
        </map>
      </metric>

      <metric id="cash" displayName="cash" type="xsd:integer">
        <description>What is in the cassettes now.</description>
        <map>
          <outputValue><singleValue expression="refilled/extendedData/cash"/></outputValue>
        </map>
        <map>
          <outputValue><singleValue expression="cash - paid_out/extendedData/amount"/></outputValue>
        </map>
      </metric>

      <metric id="total_paid" displayName="total paid" type="xsd:integer">
        <defaultValue><singleValue expression="0"/></defaultValue>
        <map>
          <outputValue><singleValue expression="total_paid + paid_out/extendedData/amount"/></outputValue>
        </map>
      </metric>

      <metric id="mean_payment" displayName="mean payment" type="xsd:decimal">
        <map>
          <outputValue><singleValue expression="if (payments > 0) then total_paid div payments else ()"/></outputValue>
        </map>
      </metric>

      <metric id="card" displayName="card" type="xsd:string">
        <description>The card of the present or the last visit.</description>
        <map>
          <outputValue><singleValue expression="card_inserted/extendedData/card"/></outputValue>
        </map>
      </metric>

      <counter id="payments" displayName="payments" type="xsd:integer">
        <incrementedWhen ref="paid_out"/>
      </counter>

      <counter id="wrong_pins" displayName="wrong PINs" type="xsd:integer">
        <description>In this visit.</description>
        <incrementedWhen ref="pin_refused"/>
        <setToZeroWhen ref="card_inserted"/>
      </counter>

      <counter id="faults" displayName="faults" type="xsd:integer">
        <incrementedWhen ref="broke_down"/>
      </counter>

      <stopwatch id="visit_time" displayName="visit time" type="xsd:duration">
        <description>How long the card has been in the machine.</description>
        <startedWhen ref="card_inserted"/>
        <stoppedWhen ref="card_returned"/>
        <resetWhen ref="card_inserted"/>
        <resetWhen ref="card_returned"/>
      </stopwatch>

      <stopwatch id="downtime" displayName="downtime" type="xsd:duration">
        <startedWhen ref="broke_down"/>
        <stoppedWhen ref="repaired"/>
      </stopwatch>
    </monitoringContext>
  </monitorDetailsModel>
</mm:monitor>
