"""These helpers build a model that answers each Step with one Alert, and its endpoints and bindings."""

from tests.support import models as m


def echo_model(folder, *connectivity, members=()):
    values = {"id": "key", "n": "n", "text": "text"}
    context = m.context(
        "Thing",
        m.inbound("step", creates=True),
        m.key("step/extendedData/id"),
        m.metric("n", "integer", "step/extendedData/n"),
        m.metric("text", "string", "step/extendedData/text"),
        m.trigger("stepped", onEvent="step"),
        m.outbound("alert", "stepped", **values),
        *members,
    )
    return m.write_model(folder, context, more="".join(connectivity))


def step(n, text="", **more):
    return {"type": "Step", "data": {"id": "a", "n": n, "text": text}, **more}


def bound(direction, name, kind, *children, format="json", **endpoint):
    """Return a binding and its endpoint, whose id is the binding's with "_end" added."""
    binding = m.tag(f"bs:{direction}Binding", *children, id=name, endpoint=f"/M/{name}_end", format=format)
    return m.tag(f"bs:{kind}Endpoint", id=f"{name}_end", **endpoint) + binding


def binding_status(service, name):
    return service.get("/status")["bindings"][name]
