version: 1
name: place
description: Put down the object in the gripper.
forms:
  - sentence: place it in the {target}
    targets: [container]
    preconditions: [gripper is not empty, "{target} is reachable", "{target} has room"]
    effects: ["held is in {target}"]
  - sentence: place it on the {target}
    targets: [surface]
    preconditions: [gripper is not empty, "{target} is reachable", "{target} has room"]
    effects: ["held is on {target}"]
