instruction: Put the duck in the right drawer and close the drawer doors.
objects: {duck: counter, pineapple: counter, milk: counter}
fixtures: {left_drawer: open, right_drawer: open}
expect:
  objects: {duck: right_drawer, pineapple: counter, milk: counter}
  fixtures: {left_drawer: closed, right_drawer: closed}
