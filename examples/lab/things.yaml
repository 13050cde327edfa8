version: 1
things:
  mug:
    kinds: [object]
    nouns: [mug, cup]
    adjectives: [red]
  box:
    kinds: [object]
    looks: tall and green, with a cream band
    nouns: [box, carton, tea box, box of tea]
    adjectives: [green]
  counter:
    kinds: [surface]
    nouns: [counter, worktop, table, bench]
  microwave:
    kinds: [container, door]
    room: 1
    states: [closed, open]
    open_degrees: 75
    looks: white, with a black hinged door
    nouns: [microwave, microwave oven, oven, microwave door, door]
  drawer:
    kinds: [door]
    states: [closed, open]
    open_metres: 0.138
    looks: blue, with a bar for a handle
    nouns: [drawer]
    adjectives: [blue]
  shelf:
    kinds: [surface]
    room: 1
    looks: dark wood, with a board above it
    nouns: [shelf, rack]
