<!-- A gable-top carton of milk. -->
<mujoco model="milk">
  <include file="defaults.xml"/>
  <asset>
    <texture name="label" type="cube" fileleft="milk_side.png" fileright="milk_side.png" fileup="milk.png" filedown="milk.png"/>
    <material name="label" texture="label"/>
    <mesh name="gable" vertex="-0.026 -0.02 0  0.026 -0.02 0  -0.026 0.02 0  0.026 0.02 0  -0.026 0 0.016  0.026 0 0.016"/>
  </asset>
  <worldbody>
    <body name="milk">
      <freejoint name="milk"/>
      <geom type="box" pos="0 0 0.036" size="0.026 0.02 0.036" material="label"/>
      <geom type="mesh" mesh="gable" pos="0 0 0.072" rgba="0.25 0.55 0.92 1" density="50"/>
      <geom class="look" type="box" pos="0 0 0.089" size="0.026 0.0015 0.004" rgba="1 1 1 1"/>
    </body>
  </worldbody>
</mujoco>
