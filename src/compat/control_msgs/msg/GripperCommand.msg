float64 position  # half the gap, on a Franka
float64 max_effort
