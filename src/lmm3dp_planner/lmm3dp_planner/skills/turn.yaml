version: 1
name: turn
description: Turn the faucet's lever.
forms:
  - sentence: turn on the {target}
    targets: [faucet]
    preconditions: [gripper is empty, "{target} is not on"]
    effects: ["{target} is on"]
    wordings: ["turn on {target}", "turn {target} on", "turn {target} back on", "turn {target}",
               "switch on {target}", "switch {target} on", "switch {target} back on",
               "start {target}", "run {target}", "let {target} run", "let {target} flow",
               "activate {target}", "light {target}", "power on {target}",
               open the faucet, open the tap, start running the water]
  - sentence: turn off the {target}
    targets: [faucet]
    preconditions: [gripper is empty, "{target} is not off"]
    effects: ["{target} is off"]
    wordings: ["turn off {target}", "turn {target} off", "turn {target} back off", "turn {target}",
               "switch off {target}", "switch {target} off", "shut off {target}",
               "shut {target} off", "cut off {target}", "stop {target}", "stop {target} running",
               "stop {target} from running", "deactivate {target}", "power off {target}",
               close the faucet, close the tap, shut the faucet, shut the tap]
