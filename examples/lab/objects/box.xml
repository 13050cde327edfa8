<!-- A box of tea. -->
<mujoco model="box">
  <default><geom density="400" friction="0.8 0.01 0.002" solref="0.008 1"/></default>
  <worldbody>
    <body name="box">
      <freejoint name="box"/>
      <geom type="box" pos="0 0 0.05" size="0.021 0.025 0.05" rgba="0.15 0.55 0.25 1"/>
      <geom type="box" pos="0 0 0.05" size="0.0213 0.0253 0.015" rgba="0.95 0.9 0.7 1" contype="0" conaffinity="0" mass="0"/>
    </body>
  </worldbody>
</mujoco>
