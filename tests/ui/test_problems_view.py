def test_problems_follow_typing_and_lead_to_the_characters(user, example):
    user.open(example)
    user.go_to("cash is low")
    user.enter("Condition")
    user.type(" and paymnts > 0")
    assert user.problems == ["CWMMV5007E"]
    assert "Did you mean 'payments'?" in user.editor("Condition").complaints.text()

    user.go_to("downtime")
    user.click_row(user.mode.problems, 0)
    field = user.editor("Condition").control
    assert field.hasFocus()
    assert field.textCursor().selectedText() == "paymnts"
    user.type("payments")
    assert user.problems == []


def test_a_problem_in_a_definition_file_opens_that_file(user, example):
    definitions = example.with_name("events.cbe")
    definitions.write_text(
        definitions.read_text().replace('"amount" type="int"', '"amount" type="int" defaultValue="x"')
    )
    user.open(example)
    user.click_row(user.mode.problems, user.problems.index("CWMMV5017E"))
    assert user.session.place.file == definitions
