<?xml version="1.0" encoding="UTF-8"?>
<mm:monitor id="CardFraud" displayName="Payment card fraud"
    timestamp="2026-12-26T00:00:00Z"
    xmlns:mm="http://www.ibm.com/xmlns/prod/websphere/monitoring/8.0/mm"
    xmlns:bs="urn:bamstudio:1"
    xmlns:xsd="http://www.w3.org/2001/XMLSchema">
  <description>Scores each card payment against the card's past. It shows rolling windows, look-ups, a Python agent and a scoring model.</description>
  <monitorDetailsModel id="MDM" displayName="Payment card fraud">
    <monitoringContext id="Card" displayName="Card">
      <trigger id="is_suspect" displayName="is suspect">
        <onValueChange ref="fraud_score"/>
        <gatingCondition expression="fraud_score ge alarming_score"/>
      </trigger>

      <trigger id="is_over_limit" displayName="is over its limit">
        <description>The limit is the account's, as it stands at the time of the payment.</description>
        <onEvent ref="paid"/>
        <gatingCondition expression="spent_in_24_hours gt bs:lookup('Account', account, 'daily_limit')"/>
      </trigger>

      <inboundEvent id="issued" displayName="issued" extensionName="Card_Issued"
          noCorrelationMatches="createNewContext" oneCorrelationMatch="deliverEvent">
        <correlationPredicate expression="issued/extendedData/card = card"/>
      </inboundEvent>

      <inboundEvent id="paid" displayName="paid" extensionName="Payment"
          noCorrelationMatches="raiseException" oneCorrelationMatch="deliverEvent">
        <correlationPredicate expression="paid/extendedData/card = card"/>
      </inboundEvent>

      <outboundEvent id="block_the_card" displayName="block the card" extensionName="Fraud_Suspected">
        <map>
          <trigger ref="is_suspect"/>
          <outputValue>
            <assignments>
              <assignment leftValue="block_the_card/extendedData/card" rightValue="py:masked(card)"/>
              <assignment leftValue="block_the_card/extendedData/score" rightValue="round-half-to-even(fraud_score, 2)"/>
            </assignments>
          </outputValue>
        </map>
      </outboundEvent>

      <outboundEvent id="tell_the_holder" displayName="tell the holder" extensionName="Limit_Passed">
        <map>
          <trigger ref="is_over_limit"/>
          <outputValue>
            <assignments>
              <assignment leftValue="tell_the_holder/extendedData/card" rightValue="py:masked(card)"/>
              <assignment leftValue="tell_the_holder/extendedData/spent" rightValue="spent_in_24_hours"/>
            </assignments>
          </outputValue>
        </map>
      </outboundEvent>

      <outboundEvent id="too_far_apart" displayName="too far apart" extensionName="Impossible_Travel"/>

      <metric id="card" displayName="card" type="xsd:string" isPartOfKey="true">
        <map>
          <outputValue><singleValue expression="issued/extendedData/card"/></outputValue>
        </map>
      </metric>

      <metric id="account" displayName="account" type="xsd:string">
        <description>A relationship: the key of an Account.</description>
        <map>
          <outputValue><singleValue expression="issued/extendedData/account"/></outputValue>
        </map>
      </metric>

      <metric id="payments_in_10_minutes" displayName="payments in 10 minutes" type="xsd:integer">
        <map>
          <trigger ref="paid"/>
          <outputValue><singleValue expression="bs:recent-count(paid, duration('PT10M'))"/></outputValue>
        </map>
      </metric>

      <metric id="spent_in_24_hours" displayName="spent in 24 hours" type="xsd:decimal">
        <map>
          <trigger ref="paid"/>
          <outputValue><singleValue expression="bs:recent-sum(paid/extendedData/amount, duration('P1D'))"/></outputValue>
        </map>
      </metric>

      <metric id="usual_amount" displayName="usual amount" type="xsd:decimal">
        <description>The rolling average of 30 days, the latest payment included.</description>
        <map>
          <trigger ref="paid"/>
          <outputValue><singleValue expression="bs:recent-avg(paid/extendedData/amount, duration('P30D'))"/></outputValue>
        </map>
      </metric>

      <metric id="times_the_usual" displayName="times the usual" type="xsd:decimal">
        <map>
          <outputValue><singleValue expression="if (exists(usual_amount) and usual_amount gt 0) then paid/extendedData/amount div usual_amount else 1"/></outputValue>
        </map>
      </metric>

      <metric id="merchant_risk" displayName="merchant risk" type="xsd:integer">
        <description>From 1 to 3. A merchant that is not in the table counts as 3.</description>
        <map>
          <outputValue><singleValue expression="if (exists(bs:lookup('Merchants', paid/extendedData/merchant, 'risk')))
              then bs:lookup('Merchants', paid/extendedData/merchant, 'risk') else 3"/></outputValue>
        </map>
      </metric>

      <metric id="speed" displayName="speed in km/h" type="xsd:integer">
        <defaultValue><singleValue expression="0"/></defaultValue>
      </metric>

      <metric id="last_shop" displayName="last shop" type="xsd:string"/>

      <metric id="last_seen" displayName="last seen" type="xsd:dateTime" bs:hidden="true"/>

      <metric id="fraud_score" displayName="fraud score" type="xsd:decimal"/>

      <bs:agent id="travel" displayName="travel" location="agents.py" class="Travel" bs:priority="1">
        <description>Works out how fast the card has moved between two shops. It goes first, since the score needs the speed.</description>
        <onEvent ref="paid"/>
        <bs:writes ref="speed"/>
        <bs:writes ref="last_shop"/>
        <bs:writes ref="last_seen"/>
        <bs:emits ref="too_far_apart"/>
      </bs:agent>

      <bs:scoringAgent id="scorer" displayName="scorer" location="fraud.onnx">
        <description>train.py made the model from invented payments. It knows nothing about real fraud.</description>
        <onEvent ref="paid"/>
        <bs:input ref="payments_in_10_minutes"/>
        <bs:input ref="times_the_usual"/>
        <bs:input ref="merchant_risk"/>
        <bs:input ref="speed"/>
        <bs:writes ref="fraud_score"/>
      </bs:scoringAgent>
    </monitoringContext>

    <monitoringContext id="Account" displayName="Account">
      <inboundEvent id="limit_set" displayName="limit set" extensionName="Limit_Set"
          noCorrelationMatches="createNewContext" oneCorrelationMatch="deliverEvent">
        <correlationPredicate expression="limit_set/extendedData/account = account"/>
      </inboundEvent>

      <metric id="account" displayName="account" type="xsd:string" isPartOfKey="true">
        <map>
          <outputValue><singleValue expression="limit_set/extendedData/account"/></outputValue>
        </map>
      </metric>

      <metric id="daily_limit" displayName="daily limit" type="xsd:decimal">
        <map>
          <outputValue><singleValue expression="limit_set/extendedData/limit"/></outputValue>
        </map>
      </metric>
    </monitoringContext>
  </monitorDetailsModel>
  <kpiModel id="KM">
    <kpiContext id="Bank" displayName="Bank">
      <kpi id="suspect_cards" displayName="suspect cards" type="xsd:integer">
        <aggregatedDefinition aggregationType="count">
          <monitoringContext ref="/CardFraud/MDM/Card"/>
          <metric ref="/CardFraud/MDM/Card/card"/>
          <metricFilter ref="/CardFraud/MDM/Card/fraud_score" operator="greaterThanOrEquals"><value>alarming_score</value></metricFilter>
        </aggregatedDefinition>
      </kpi>

      <kpi id="usual_payment" displayName="usual payment" type="xsd:decimal" currency="EUR" decimalPrecision="2">
        <aggregatedDefinition aggregationType="avg">
          <monitoringContext ref="/CardFraud/MDM/Card"/>
          <metric ref="/CardFraud/MDM/Card/usual_amount"/>
        </aggregatedDefinition>
      </kpi>
    </kpiContext>
  </kpiModel>
  <bs:table id="Merchants" displayName="Merchants" location="merchants.csv">
    <bs:column id="merchant" type="xsd:string" isPartOfKey="true"/>
    <bs:column id="risk" type="xsd:integer"/>
    <bs:column id="latitude" type="xsd:decimal"/>
    <bs:column id="longitude" type="xsd:decimal"/>
  </bs:table>
  <bs:function id="masked" displayName="masked" location="agents.py" type="xsd:string">
    <bs:argument id="card" type="xsd:string"/>
  </bs:function>
  <bs:httpEndpoint id="terminals" displayName="terminals"/>
  <bs:inboundBinding id="from_terminals" displayName="from terminals" endpoint="terminals" format="json">
    <description>Old terminals send a slip in XML of their own, with the amount in cents.</description>
    <bs:classifier test="/slip[@kind = 'sale']" transformation="slip.xsl"/>
  </bs:inboundBinding>
  <bs:parameter id="alarming_score" type="xsd:decimal" value="0.8" description="From this score on, a card is blocked"/>
  <bs:parameter id="fastest_travel" type="xsd:integer" value="900" description="In km/h"/>
</mm:monitor>
