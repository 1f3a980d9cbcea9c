"""Each module here is one validation rule, and its docstring is the help that users see for that problem."""
