# A rectangle in a camera's colour image, in pixels from its top left corner.
string camera
uint32 left
uint32 top
uint32 right
uint32 bottom
