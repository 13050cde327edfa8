version: 1
things:
  left_drawer:
    kinds: [container, door]
    room: 2
    takes: [small, milk, pan]
    states: [closed, open]
    looks: red
    nouns: [drawer, drawer door, door]
    adjectives: [left, red, kitchen]
  right_drawer:
    kinds: [container, door]
    room: 2
    takes: [small, milk, pan]
    states: [closed, open]
    looks: orange
    nouns: [drawer, drawer door, door]
    adjectives: [right, orange, kitchen]
