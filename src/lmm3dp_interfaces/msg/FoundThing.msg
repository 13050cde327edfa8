string name                  # as an instruction says it: "toy car"; empty if no name fits it
string place                 # where an object is, or a fixture's state; empty if there is neither
geometry_msgs/Point centre   # of the box around what is seen of it, in the base frame
geometry_msgs/Vector3 size   # of that box
PixelBox[] boxes             # one for each camera that shows it
string step                  # a skill that could run on it now, if any: "grasp the toy car"
