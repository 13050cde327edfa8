# The second shipped kitchen: cabinets in place of drawers.
# A size of 2 fills a place with room for 2.
version: 1
things:
  pineapple:
    kinds: [object, small]
    nouns: [pineapple, pine apple, fruit, piece of fruit, food]
    adjectives: [yellow, toy, plastic, spiky]
  starfruit:
    kinds: [object, small]
    nouns: [starfruit, star fruit, carambola, fruit, piece of fruit, food]
    adjectives: [yellow, green, toy, plastic]
  milk:
    kinds: [object]
    nouns: [milk, milk carton, carton of milk, milk box, box of milk, milk bottle, bottle of milk,
            carton, drink, food]
    adjectives: [white, blue, toy]
  duck:
    kinds: [object, small]
    nouns: [duck, duckling, ducky, duckie, duck toy, bird, toy, animal]
    adjectives: [yellow, rubber, toy, plastic, little, small]
  pan:
    kinds: [object]
    size: 2
    nouns: [pan, frying pan, frypan, saucepan, skillet, pot, dish]
    adjectives: [gray, grey, silver, metal, toy]
  red_bowl:
    kinds: [object, container, bowl]
    size: 2
    room: 2
    takes: [small, bowl]
    nouns: [bowl, dish]
    adjectives: [red]
  blue_bowl:
    kinds: [object, container, bowl]
    size: 2
    room: 2
    takes: [small, bowl]
    nouns: [bowl, dish]
    adjectives: [blue]
  counter:
    kinds: [surface]
    nouns: [counter, countertop, counter top, worktop, table, tabletop, table top, bench]
    adjectives: [kitchen]
  sink:
    kinds: [container]
    room: 2
    nouns: [sink, basin, sink basin, wash basin]
    adjectives: [kitchen]
  faucet:
    states: [off, on]
    looks: water runs from the spout when it is on
    nouns: [faucet, tap, water, faucet lever, faucet handle, water tap, water faucet,
            sink faucet, sink tap, running water]
    adjectives: [kitchen]
  stove:
    kinds: [surface]
    room: 2
    states: [off, on]
    worked_by: click
    looks: the burner glows when it is on; a button switches it
    nouns: [stove, stovetop, stove top, hob, burner, cooktop, cooker]
    adjectives: [kitchen]
  left_cabinet:
    kinds: [container, door]
    room: 2
    takes: [small, milk, pan]
    states: [closed, open]
    closed_metres: 0.015
    looks: purple, with a hinged door
    nouns: [cabinet, cupboard, cabinet door, cupboard door, door]
    adjectives: [left, purple, kitchen]
  right_cabinet:
    kinds: [container, door]
    room: 2
    takes: [small, milk, pan]
    states: [closed, open]
    closed_metres: 0.015
    looks: yellow, with a hinged door
    nouns: [cabinet, cupboard, cabinet door, cupboard door, door]
    adjectives: [right, yellow, kitchen]

# Words for a job of several steps. The effects are reached in order.
chores:
  - sentence: wash the {target}
    targets: [object]
    effects: ["{target} is in sink", faucet is on]
    wordings: ["wash {target}", "rinse {target}", "clean {target}", "wash off {target}",
               "rinse off {target}", "wash {target} off", "rinse {target} off", "wash up {target}",
               "wash {target} in the sink", "rinse {target} in the sink",
               "clean {target} in the sink", "wash {target} with water",
               "rinse {target} with water", "clean {target} with water",
               "wash {target} under the tap", "rinse {target} under the tap",
               "wash {target} under the faucet", "rinse {target} under the faucet",
               "wash {target} under running water", "rinse {target} under running water",
               "give {target} a wash", "give {target} a rinse", "give {target} a bath",
               "run water over {target}", "run {target} under the tap", "get {target} washed",
               "get {target} clean",
               "{target} needs washing", "{target} needs a wash", "{target} needs a rinse",
               "{target} needs cleaning", "{target} needs to be washed",
               "{target} needs to be rinsed", "{target} should be washed",
               "i want {target} washed", "i need {target} washed", "have {target} washed"]
