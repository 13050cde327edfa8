<!-- A rubber duck. -->
<mujoco model="duck">
  <include file="defaults.xml"/>
  <asset>
    <material name="yellow" rgba="1 0.85 0.08 1"/>
  </asset>
  <worldbody>
    <body name="duck">
      <freejoint name="duck"/>
      <geom class="hull" type="box" pos="0 0 0.018" size="0.026 0.02 0.018"/>
      <geom class="look" type="ellipsoid" pos="-0.002 0 0.019" size="0.034 0.0225 0.02" material="yellow"/>
      <geom type="sphere" pos="0.016 0 0.047" size="0.0155" material="yellow" density="100"/>
      <geom class="look" type="ellipsoid" fromto="-0.018 0 0.02 -0.041 0 0.04" size="0.009" material="yellow"/>
      <geom class="look" type="ellipsoid" pos="0.033 0 0.044" size="0.011 0.009 0.004" rgba="1 0.35 0.05 1"/>
      <geom class="look" type="sphere" pos="0.025 0.009 0.053" size="0.003" rgba="0 0 0 1"/>
      <geom class="look" type="sphere" pos="0.025 -0.009 0.053" size="0.003" rgba="0 0 0 1"/>
    </body>
  </worldbody>
</mujoco>
