# What one look has found. It is emptied when the arm starts a step, which may move things.
std_msgs/Header header
FoundThing[] things
