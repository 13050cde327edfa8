<!-- The stove's switch. -->
<mujoco>
  <geom pos="0 0 0.01" size="0.04 0.035 0.01" material="paint"/>
  <body name="stove" pos="0 0 0.036" gravcomp="1">
    <joint name="stove" type="slide" axis="0 0 -1" range="0 0.01" frictionloss="2" damping="5" armature="0.1"/>
    <geom type="cylinder" size="0.018 0.005" rgba="0.85 0.1 0.3 1"/>
    <geom class="look" type="cylinder" pos="0 0 -0.01" size="0.014 0.008" material="knob"/>
  </body>
</mujoco>
