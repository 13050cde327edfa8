version: 1
name: open
description: Pull a sliding or hinged part open.
forms:
  - sentence: open the {target}
    targets: [door]
    preconditions: [gripper is empty, "{target} is not open"]
    effects: ["{target} is open"]
    wordings: ["open {target}", "open up {target}", "open {target} up", "reopen {target}",
               "pull open {target}", "pull {target} open", "pull out {target}", "pull {target} out",
               "pull {target}", "slide open {target}", "slide {target} open", "slide out {target}",
               "slide {target} out", "swing open {target}", "swing {target} open"]
