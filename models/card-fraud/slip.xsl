<?xml version="1.0" encoding="UTF-8"?>
<xsl:stylesheet version="1.0" xmlns:xsl="http://www.w3.org/1999/XSL/Transform">
  <xsl:template match="/slip">
    <event type="Payment" id="{@number}" source="{terminal}">
      <card><xsl:value-of select="pan"/></card>
      <merchant><xsl:value-of select="terminal"/></merchant>
      <amount><xsl:value-of select="format-number(cents div 100, '0.00')"/></amount>
    </event>
  </xsl:template>
</xsl:stylesheet>
