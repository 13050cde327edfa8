<!-- A sitting teddy bear. -->
<mujoco model="toy_bear">
  <include file="defaults.xml"/>
  <asset>
    <material name="fur" rgba="0.55 0.34 0.16 1"/>
  </asset>
  <worldbody>
    <body name="toy_bear">
      <freejoint name="toy_bear"/>
      <geom class="hull" type="cylinder" pos="0 0 0.016" size="0.021 0.016"/>
      <geom class="look" type="sphere" pos="0 0 0.02" size="0.021" material="fur"/>
      <geom type="sphere" pos="0 0 0.048" size="0.015" material="fur" density="100"/>
      <geom class="look" type="sphere" pos="0.013 0 0.046" size="0.006" rgba="0.9 0.8 0.6 1"/>
      <replicate count="2" offset="0 0.026 0">
        <geom class="look" type="sphere" pos="0 -0.013 0.061" size="0.006" material="fur"/>
        <geom class="look" type="capsule" fromto="0 -0.013 0.008 0.026 -0.013 0.008" size="0.008" material="fur"/>
      </replicate>
    </body>
  </worldbody>
</mujoco>
