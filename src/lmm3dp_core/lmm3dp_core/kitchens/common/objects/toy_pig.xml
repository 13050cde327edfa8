<!-- A toy pig. -->
<mujoco model="toy_pig">
  <include file="defaults.xml"/>
  <asset>
    <material name="pink" rgba="0.98 0.65 0.72 1"/>
  </asset>
  <worldbody>
    <body name="toy_pig">
      <freejoint name="toy_pig"/>
      <geom class="hull" type="box" pos="0 0 0.021" size="0.028 0.019 0.021"/>
      <geom class="look" type="ellipsoid" pos="0 0 0.026" size="0.033 0.021 0.02" material="pink"/>
      <geom class="look" type="cylinder" fromto="0.028 0 0.027 0.04 0 0.027" size="0.008" rgba="0.85 0.4 0.5 1"/>
      <replicate count="2" offset="0 0.022 0">
        <geom class="look" type="sphere" pos="0.018 -0.011 0.044" size="0.005" material="pink"/>
        <replicate count="2" offset="0.032 0 0">
          <geom class="look" type="cylinder" pos="-0.016 -0.011 0.008" size="0.006 0.008" material="pink"/>
        </replicate>
      </replicate>
    </body>
  </worldbody>
</mujoco>
