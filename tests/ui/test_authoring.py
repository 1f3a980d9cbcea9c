"""A whole model, built without a look at its XML."""

from tests.support.commands import bamstudio

SCENARIO = """
model: Cash.mm
tests:
  - name: a withdrawal raises the alert
    parameters: {floor: 500}
    steps:
      - {send: Ready, data: {machine: 007, cash: 900}}
      - advance: PT10M
      - {send: Withdrawal, data: {machine: 007, amount: 400}}
      - expect_events: []
      - {send: Withdrawal, data: {machine: 007, amount: 1}}
      - expect_events: [{type: Low_Cash, data: {machine: 007, left: 499}}]
      - {expect: Machine, key: 007, values: {cash_level: 499, withdrawals: 2, time_up: PT10M}}
"""


def add(user, kind, name):
    user.menu("Add", kind)
    user.type(name)
    user.settle()


def add_fields(user, **types):
    for position, (name, type) in enumerate(types.items()):
        user.click_button("Add field")
        user.type(name)
        user.select("Type", type, position)


def define_events(user):
    add(user, "Event Type", "Ready")
    add_fields(user, machine="string", cash="int")

    def paste_a_sample(dialog):
        user.click(dialog.sample)
        user.type('{"type": "Withdrawal", "data": {"machine": "007", "amount": 20}}')
        user.wait(dialog.confirm.isEnabled)
        user.click(dialog.confirm)

    user.with_dialog(lambda: user.menu("Add", "Event Type from a Sample"), paste_a_sample)


def add_values(user):
    add(user, "Metric", "cash level")
    user.enter("Set to")
    user.complete("cas", "ready/extendedData/cash")
    user.click_button("Add map")
    user.enter("Set to", 1)
    user.complete("cas", "cash_level")
    user.type(" - ")
    user.complete("amo", "withdrawal/extendedData/amount")
    add(user, "Counter", "withdrawals")
    user.select("When", "withdrawal")
    add(user, "Stopwatch", "time up")
    user.select("When", "ready")


def add_alert(user):
    add(user, "Parameter", "floor")
    user.set("Value", "1000")
    add(user, "Trigger", "running low")
    user.add_row("Tested", "On update of")
    user.select("Value", "cash level")
    user.enter("Condition")
    user.complete("", "cash_level")
    user.complete(" l", "lt ")
    user.complete("", "floor")
    add(user, "Outbound Event", "low cash")
    user.select("Event type", "Define a new event type")
    add_fields(user, machine="string", left="int")
    user.press("Alt+Left")
    user.select("When", "running low")
    for field, value in (("machine", "machine"), ("left", "cash_level")):
        user.enter(field)
        user.complete(value[:2], value)


def test_a_cash_machine_model_from_nothing(user, tmp_path):
    user.with_file(lambda: user.menu("File", "New Model"), tmp_path / "Cash")
    user.set("Name", "Machine")
    user.go_to("key")
    user.set("Name", "machine")
    define_events(user)
    for name in ("Ready", "Withdrawal"):
        add(user, "Inbound Event", name.lower())
        user.select("Event type", name)
        user.click_button("Correlate by machine")
    add_values(user)
    add_alert(user)
    assert user.problems == []
    user.press("Ctrl+S")

    (tmp_path / "cash.scenario.yaml").write_text(SCENARIO)
    result = bamstudio("test", tmp_path)
    assert result.stdout.endswith("1 passed, 0 failed\n"), result.output
    assert user.mode.source.text == ""
