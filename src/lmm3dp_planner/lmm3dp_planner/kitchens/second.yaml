version: 1
things:
  left_cabinet:
    kinds: [container, door]
    room: 2
    takes: [small, milk, pan]
    states: [closed, open]
    looks: a green hinged door
    nouns: [cabinet, cupboard, cabinet door, cupboard door, door]
    adjectives: [left, green, kitchen]
  right_cabinet:
    kinds: [container, door]
    room: 2
    takes: [small, milk, pan]
    states: [closed, open]
    looks: a purple hinged door
    nouns: [cabinet, cupboard, cabinet door, cupboard door, door]
    adjectives: [right, purple, violet, kitchen]
