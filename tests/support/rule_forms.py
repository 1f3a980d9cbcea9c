"""These functions fill in a rule's sentence in the window, and read what the form then shows."""

from PySide6.QtWidgets import QLineEdit


def add_rule(user, entry, name):
    [action] = [action for action in user.window.commands.menus["Add"].actions() if action.text() == "&Rule"]
    names = (action.text().replace("&", "") for action in action.menu().actions())
    user.submenu("Add", "Rule", next(name for name in names if name.startswith(entry)))
    user.type(name)
    user.settle()


def blank(user, name, position=0):
    return [blank for blank in user.form.sentence.blanks.values() if blank.accessibleName() == name][position]


def options(user, name, position=0):
    """Open a blank's list, and return its labels and details."""
    user.wait(lambda: not user.mode.form.logs.counts.is_reading)
    if not (field := blank(user, name, position)).list:
        user.click(field)
    return [(option.label, option.detail) for option in field.list.options]


def choose(user, name, label, position=0):
    labels = [found for found, _ in options(user, name, position)]
    user.click_row(blank(user, name, position).list, labels.index(label))
    user.settle()


def write(user, name, text, position=0):
    user.wait(lambda: not user.mode.form.logs.counts.is_reading)
    user.click(blank(user, name, position))
    user.press("Ctrl+A")
    user.type(text)
    user.press("Return")
    user.settle()


def sentence(user):
    """Return the lines of the sentence, with each filled blank in brackets and each hint in parentheses."""

    def words(item):
        if not isinstance(item, QLineEdit):
            return item.text()
        return f"[{item.text()}]" if item.text() else item.placeholderText() and f"({item.placeholderText()})"

    return [" ".join(filter(None, map(words, line.row.items))) for line in user.form.sentence.lines.values()]


def counts(user):
    """Wait until the form's figures are right, and return them."""
    user.wait(lambda: user.form.results.results and not user.form.results.is_stale)
    return [row.count.text() for row in user.form.results.rows.values() if row.isVisible()]
