instruction: Put the mug in the microwave and close it.
kitchen: ../..
objects: {mug: counter, box: counter}
expect: {objects: {mug: microwave, box: counter}, fixtures: {microwave: closed}}
