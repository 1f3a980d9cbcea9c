<?xml version="1.0" encoding="UTF-8"?>
<mm:monitor id="CashMachines" displayName="Cash machines"
    timestamp="2026-12-25T00:00:00Z"
    xmlns:mm="http://www.ibm.com/xmlns/prod/websphere/monitoring/8.0/mm"
    xmlns:bs="urn:bamstudio:1"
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
  <kpiModel id="KM">
    <kpiContext id="Fleet" displayName="Fleet">
      <description>All machines together.</description>

      <kpi id="lowest_cash" displayName="lowest cash" type="xsd:decimal" currency="EUR">
        <range displayName="low" color="#E0484E"><startValue value="0"/><endValue value="2000"/></range>
        <range displayName="falling" color="#E0A020"><startValue value="2000"/><endValue value="4000"/></range>
        <range displayName="ample" color="#2A9657"><startValue value="4000"/><endValue value="12000"/></range>
        <aggregatedDefinition aggregationType="min">
          <monitoringContext ref="/CashMachines/MDM/Machine"/>
          <metric ref="/CashMachines/MDM/Machine/cash"/>
        </aggregatedDefinition>
      </kpi>

      <kpi id="machines_with_cash" displayName="machines with cash" type="xsd:decimal">
        <target value="1"/>
        <aggregatedDefinition aggregationType="bs:share">
          <monitoringContext ref="/CashMachines/MDM/Machine"/>
          <metric ref="/CashMachines/MDM/Machine/cash"/>
          <bs:condition expression="cash ge 2000"/>
        </aggregatedDefinition>
      </kpi>

      <kpi id="cash_paid_out" displayName="cash paid out" type="xsd:decimal" currency="EUR">
        <aggregatedDefinition aggregationType="sum">
          <monitoringContext ref="/CashMachines/MDM/Machine"/>
          <metric ref="/CashMachines/MDM/Machine/total_paid"/>
        </aggregatedDefinition>
      </kpi>

      <kpi id="payments_made" displayName="payments made" type="xsd:integer">
        <aggregatedDefinition aggregationType="sum">
          <monitoringContext ref="/CashMachines/MDM/Machine"/>
          <metric ref="/CashMachines/MDM/Machine/payments"/>
        </aggregatedDefinition>
      </kpi>

      <kpi id="average_payment" displayName="average payment" type="xsd:decimal" currency="EUR" decimalPrecision="0">
        <calculatedDefinition><kpiCalculation expression="cash_paid_out div payments_made"/></calculatedDefinition>
      </kpi>

      <kpi id="time_out_of_order" displayName="time out of order" type="xsd:duration">
        <range displayName="fine" color="#2A9657"><startValue value="PT0S"/><endValue value="PT2H"/></range>
        <range displayName="watch" color="#E0A020"><startValue value="PT2H"/><endValue value="PT5H"/></range>
        <range displayName="high" color="#E0484E"><startValue value="PT5H"/><endValue value="PT10H"/></range>
        <aggregatedDefinition aggregationType="sum">
          <monitoringContext ref="/CashMachines/MDM/Machine"/>
          <metric ref="/CashMachines/MDM/Machine/downtime"/>
        </aggregatedDefinition>
      </kpi>
    </kpiContext>
  </kpiModel>
  <dimensionalModel id="DMM">
    <cube id="Takings" displayName="Takings" monitoringContext="/CashMachines/MDM/Machine">
      <measure id="paid_out" displayName="paid out" aggregationType="sum" source="/CashMachines/MDM/Machine/total_paid"/>
      <measure id="payments" displayName="payments" aggregationType="sum" source="/CashMachines/MDM/Machine/payments"/>
      <measure id="faults" displayName="faults" aggregationType="sum" source="/CashMachines/MDM/Machine/faults"/>
      <measure id="downtime" displayName="downtime" aggregationType="sum" source="/CashMachines/MDM/Machine/downtime"/>
      <dimension id="place" displayName="place">
        <attribute level="1" attributeSource="/CashMachines/MDM/Machine/place"/>
        <attribute level="2" attributeSource="/CashMachines/MDM/Machine/machine"/>
      </dimension>
    </cube>
  </dimensionalModel>
  <visualModel id="VM">
    <visualization context="/CashMachines/MDM/Machine">
      <shapeSets>
        <shapeSet id="place"><shapes>place</shapes></shapeSet>
        <shapeSet id="cassette"><shapes>cassette</shapes></shapeSet>
        <shapeSet id="cash"><shapes>cash</shapes></shapeSet>
        <shapeSet id="slot"><shapes>slot</shapes></shapeSet>
        <shapeSet id="card"><shapes>card</shapes></shapeSet>
        <shapeSet id="payments"><shapes>payments</shapes></shapeSet>
        <shapeSet id="faults"><shapes>faults</shapes></shapeSet>
      </shapeSets>
      <actions>
        <setText textValue="place"><shapeSet ref="place"/></setText>
        <setText textValue="cash"><shapeSet ref="cash"/></setText>
        <setText textValue="payments"><shapeSet ref="payments"/></setText>
        <setText textValue="faults"><shapeSet ref="faults"/></setText>
        <setColor condition="cash lt 4000" fillColor="#E0A020"><shapeSet ref="cassette"/></setColor>
        <setColor condition="cash lt 2000" fillColor="#E0484E"><shapeSet ref="cassette"/></setColor>
        <hideShapes condition="visit_time = duration('PT0S')"><shapeSet ref="card"/></hideShapes>
        <setColor condition="visit_time gt duration('PT10M')" fillColor="#E0484E"><shapeSet ref="slot"/></setColor>
      </actions>
      <svgDocument><import location="machine.svg"/></svgDocument>
    </visualization>
  </visualModel>
</mm:monitor>
