<!-- A toy car. -->
<mujoco model="toy_car">
  <include file="defaults.xml"/>
  <worldbody>
    <body name="toy_car">
      <freejoint name="toy_car"/>
      <geom type="box" pos="0 0 0.014" size="0.038 0.018 0.014" group="3"/>
      <geom class="look" type="box" pos="0 0 0.018" size="0.038 0.018 0.01" rgba="0.9 0.2 0.15 1"/>
      <geom type="box" pos="-0.005 0 0.036" size="0.018 0.016 0.008" rgba="0.7 0.88 0.95 1"/>
      <replicate count="2" offset="0.046 0 0">
        <geom class="look" type="cylinder" fromto="-0.023 -0.021 0.01 -0.023 0.021 0.01" size="0.01" rgba="0.05 0.05 0.05 1"/>
      </replicate>
    </body>
  </worldbody>
</mujoco>
