version: 1
name: grasp
description: Pick an object up and hold it.
forms:
  - sentence: grasp the {target}
    targets: [object]
    preconditions: [gripper is empty, "{target} is reachable", "{target} is empty"]
    effects: ["{target} is in gripper"]
    wordings: ["grasp {target}", "pick up {target}", "pick {target} up", "pick {target}",
               "grab {target}", "grip {target}", "take {target}", "get {target}", "fetch {target}",
               "hold {target}", "hold up {target}", "hold {target} up", "lift {target}",
               "lift up {target}", "lift {target} up", "raise {target}", "retrieve {target}",
               "collect {target}", "gather {target}", "gather up {target}", "take hold of {target}",
               "get hold of {target}", "grab hold of {target}"]
