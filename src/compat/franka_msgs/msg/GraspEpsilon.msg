float64 inner 0.005  # how much narrower the gap may end
float64 outer 0.005  # how much wider
