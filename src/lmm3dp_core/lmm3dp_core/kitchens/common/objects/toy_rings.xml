<!-- A tower of stacking rings. -->
<mujoco model="toy_rings">
  <include file="defaults.xml"/>
  <worldbody>
    <body name="toy_rings">
      <freejoint name="toy_rings"/>
      <geom type="cylinder" pos="0 0 0.008" size="0.032 0.008" rgba="0.2 0.4 0.9 1"/>
      <geom type="cylinder" pos="0 0 0.023" size="0.024 0.007" rgba="0.95 0.45 0.7 1"/>
      <geom type="cylinder" pos="0 0 0.036" size="0.017 0.006" rgba="1 0.6 0.1 1"/>
      <geom type="sphere" pos="0 0 0.05" size="0.01" rgba="1 1 1 1"/>
    </body>
  </worldbody>
</mujoco>
