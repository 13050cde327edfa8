uint32 id           # as `lmm3dp memory` lists it
string text
string origin       # correction or critique
string instruction  # of the task that it came from, if any
string created      # ISO 8601
