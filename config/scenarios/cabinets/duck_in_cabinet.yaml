instruction: Put the duck in the right cabinet and close the cabinet doors.
kitchen: second
objects: {duck: counter, pineapple: counter, red_bowl: counter}
fixtures: {left_cabinet: open}
expect:
  objects: {duck: right_cabinet, pineapple: counter}
  fixtures: {left_cabinet: closed, right_cabinet: closed}
