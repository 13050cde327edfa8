version: 1
name: close
description: Push a sliding or hinged part shut.
forms:
  - sentence: close the {target}
    targets: [door]
    preconditions: [gripper is empty, "{target} is not closed"]
    effects: ["{target} is closed"]
    wordings: ["close {target}", "shut {target}", "close up {target}", "close {target} up",
               "push {target} shut", "push {target} closed", "push shut {target}",
               "push in {target}", "push {target} in", "push {target} back in",
               "slide {target} shut", "slide {target} closed", "slide shut {target}",
               "slide {target} in", "slide {target} back in", "swing {target} shut"]
