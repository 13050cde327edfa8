"""One module a verb, with `add_arguments(parser)`, `run(args)` and its help as the docstring."""
