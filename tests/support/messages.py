"""These helpers write the XML of endpoints, bindings and stylesheets."""

from tests.support.models import model_text, outbound, tag, thing, trigger

XSL = 'xmlns:xsl="http://www.w3.org/1999/XSL/Transform"'
OPENS = '<event type="Open"><id><xsl:value-of select="//@card | //card"/></id></event>'


def stylesheet(body=OPENS, top="", attributes=""):
    template = f'<xsl:template match="/">\n{body}\n</xsl:template>'
    return f'<xsl:stylesheet version="1.0" {XSL} {attributes}>\n{top}\n{template}\n</xsl:stylesheet>\n'


def classifier(test="/payment", transformation="open.xsl"):
    return tag("bs:classifier", test=test, transformation=transformation)


def receiving(*classifiers, id="In", endpoint="Shop", **attributes):
    return tag("bs:inboundBinding", *classifiers, id=id, endpoint=endpoint, **attributes)


def sending(*types, endpoint="Shop", inner="", **attributes):
    sends = (tag("bs:sends", eventType=each) for each in types)
    return tag("bs:outboundBinding", inner, *sends, id="Out", endpoint=endpoint, **attributes)


def http(**attributes):
    return tag("bs:httpEndpoint", id="Shop", **attributes)


def jms(url="stomp://localhost:61613", destination="/queue/payments", **attributes):
    return tag("bs:jmsEndpoint", id="Shop", url=url, destination=destination, **attributes)


def mail(sender="monitor@example.org", to="desk@example.org", url="smtp://localhost"):
    return tag("bs:mailEndpoint", id="Shop", url=url, to=to, **{"from": sender})


def connected(*elements, members=""):
    """Return a model that takes Open and emits Alert."""
    context = thing(trigger("opened", onEvent="open"), outbound("alert", "opened"), members)
    return model_text(context, more="".join(elements), namespaces='xmlns:pay="urn:pay"')
