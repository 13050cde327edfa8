<!-- Two building blocks. -->
<mujoco model="toy_blocks">
  <include file="defaults.xml"/>
  <worldbody>
    <body name="toy_blocks">
      <freejoint name="toy_blocks"/>
      <geom type="box" pos="0 0 0.012" size="0.03 0.018 0.012" rgba="0.15 0.7 0.3 1"/>
      <geom type="box" pos="0.012 0 0.036" size="0.016 0.016 0.012" rgba="0.98 0.8 0.1 1"/>
    </body>
  </worldbody>
</mujoco>
