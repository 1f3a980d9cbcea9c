<events>
  <event>
    <metaData>
      <server>web-1</server>
    </metaData>
    <payloadData>
      <request-path>/api/products</request-path>
      <time>2026-03-02 09:15</time>
    </payloadData>
  </event>
</events>
