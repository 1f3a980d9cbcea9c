"""This module writes a model of 2,000 named elements: 20 contexts, each with chains from an event to an alert."""

from lxml import etree

from tests.support.models import context, counter, inbound, key, metric, outbound, stopwatch, trigger, write_model


def chain(name):
    return [
        inbound(f"in_{name}", type="Step", accepts=f"in_{name}/extendedData/text = '{name}'"),
        metric(f"last_{name}", "integer", f"in_{name}/extendedData/n"),
        metric(f"sum_{name}", "integer", f"sum_{name} + in_{name}/extendedData/n", default="0"),
        metric(f"mean_{name}", "decimal", f"if (count_{name} > 0) then sum_{name} div count_{name} else ()"),
        counter(f"count_{name}", incrementedWhen=f"in_{name}"),
        stopwatch(f"watch_{name}", startedWhen=f"in_{name}", stoppedWhen=f"high_{name}"),
        trigger(f"high_{name}", onValueChange=f"mean_{name}", when=f"mean_{name} > 100", repeats=False),
        outbound(f"alert_{name}", f"high_{name}", id="key", n=f"last_{name}"),
    ]


def write_large_model(folder):
    contexts = []
    for number in range(20):
        members = [member for link in range(12) for member in chain(f"{number}_{link}")]
        first = (
            inbound("open", creates=True),
            key("open/extendedData/id"),
            metric("note", "string", "open/extendedData/text"),
        )
        contexts.append(context(f"Context_{number}", *first, *members, counter("opened", incrementedWhen="open")))
    path = write_model(folder, *contexts)
    tree = etree.parse(path)
    etree.indent(tree)
    tree.write(path)
    return path
