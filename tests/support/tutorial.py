"""These functions carry out the steps of docs/tutorial.md in the window, one function for each section."""

from tests.support.manual import DOCS, code_blocks
from tests.support.rule_forms import add_rule, choose, write


def add(user, kind, name):
    user.menu("Add", kind)
    user.type(name)
    user.settle()


def start_a_project(user, folder):
    user.with_file(lambda: user.menu("File", "New Model"), folder / "Desk")
    user.click_tab(user.mode.tabs, "Form")
    user.press("F2")
    user.type("Ticket")
    user.go_to("key")
    user.set("Name", "ticket")


def describe_the_events(user):
    [sample] = code_blocks(DOCS / "tutorial.md", "json")

    def paste_the_sample(dialog):
        user.click(dialog.sample)
        dialog.sample.insertPlainText(sample)
        user.wait(dialog.confirm.isEnabled)
        user.click_button("Define", dialog)

    user.with_dialog(lambda: user.menu("Add", "Event Type from a Sample"), paste_the_sample)


def route_them_to_tickets(user):
    for name in ("Opened", "Replied", "Closed"):
        add(user, "Inbound Event", name.lower())
        user.select("Event type", name)
        user.click_button("Correlate by ticket")


def measure(user):
    add(user, "Metric", "customer")
    user.enter("Set to")
    user.complete("cus", "opened/extendedData/customer")
    user.settle()
    add(user, "Counter", "replies")
    user.select("When", "replied")
    add(user, "KPI", "average replies")


def end_a_ticket(user):
    user.go_to("Ticket")
    add(user, "Trigger", "done")
    user.add_row("Tested", "On event")
    user.select("Event", "closed")
    user.click_button("Ends the instance")


def make_a_promise(user):
    add_rule(user, "Promise", "closed in time")
    choose(user, "Until", "closed")
    write(user, "Within", "4 h")
    user.press("Ctrl+S")
    user.click_tab(user.mode.tabs, "Monitoring Flow")


def try_it(user):
    user.click_button("Simulate")
    user.settle()
    user.send("Opened", ticket="T1", customer="Acme")
    user.send("Opened", ticket="T2")
    user.click_button("+1 h")
    user.send("Replied", ticket="T2")
    user.send("Closed", ticket="T2")
    for _ in range(4):
        user.click_button("+1 h")
    user.settle()
    simulator = user.window.modes.simulate
    user.click_tab(simulator.results, "Alerts")
    user.click_row(simulator.alerts, 0)
    user.settle()


def keep_it_as_a_test(user):
    def name_it(dialog):
        user.type("Slow tickets")
        user.click_button("Save", dialog)

    user.click_button("Simulate")
    user.with_dialog(lambda: user.press("Ctrl+T"), name_it)
    user.settle()
    user.click_button("Tests")


def break_it(user):
    user.click_button("Model")
    user.go_to("closed in time")
    write(user, "Within", "6 h")
    user.click_button("Tests")


def build(user, folder):
    """Build the model, as sections 1 to 6 of the tutorial do."""
    start_a_project(user, folder)
    describe_the_events(user)
    route_them_to_tickets(user)
    assert user.problems == []
    for step in (measure, end_a_ticket, make_a_promise):
        step(user)
    assert user.problems == []
