# What the second shipped kitchen has in place of the first one's drawers.
version: 1
things:
  left_cabinet:
    kinds: [container, door]
    room: 2
    takes: [small, milk, pan]
    states: [closed, open]
    looks: purple, with a hinged door
    nouns: [cabinet, cupboard, cabinet door, cupboard door, door]
    adjectives: [left, purple, kitchen]
  right_cabinet:
    kinds: [container, door]
    room: 2
    takes: [small, milk, pan]
    states: [closed, open]
    looks: yellow, with a hinged door
    nouns: [cabinet, cupboard, cabinet door, cupboard door, door]
    adjectives: [right, yellow, kitchen]
