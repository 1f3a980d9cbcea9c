<?xml version="1.0" encoding="UTF-8"?>
<mime-info xmlns="http://www.freedesktop.org/standards/shared-mime-info">
  <mime-type type="application/x-monitor-model+xml">
    <comment>Monitor model</comment>
    <sub-class-of type="application/xml"/>
    <icon name="bamstudio"/>
    <!-- FreeMind, Objective-C++ and troff have this suffix too. The low weight leaves them what does not match below. -->
    <glob pattern="*.mm" weight="40"/>
    <magic priority="80">
      <match type="string" offset="0:4096" value="http://www.ibm.com/xmlns/prod/websphere/monitoring/">
        <match type="string" offset="0:4096" value=":monitor"/>
        <match type="string" offset="0:4096" value="&lt;monitor"/>
      </match>
    </magic>
    <root-XML namespaceURI="http://www.ibm.com/xmlns/prod/websphere/monitoring/6.0.2/mm" localName="monitor"/>
    <root-XML namespaceURI="http://www.ibm.com/xmlns/prod/websphere/monitoring/8.0/mm" localName="monitor"/>
  </mime-type>
</mime-info>
