<mujoco>
  <geom pos="0 0 0.01" size="0.115 0.125 0.01" material="paint"/>
  <geom class="look" pos="0 0 0.02" size="0.105 0.115 0.0004" material="black"/>
  <geom class="look" type="cylinder" pos="0 0 0.02" size="0.08 0.0007" rgba="0.45 0.45 0.47 1"/>
  <geom name="shows/stove/outer" class="look" type="cylinder" pos="0 0 0.02" size="0.098 0.0009" material="flame"/>
  <geom class="look" type="cylinder" pos="0 0 0.02" size="0.066 0.0011" material="black"/>
  <geom class="look" type="cylinder" pos="0 0 0.02" size="0.046 0.0014" rgba="0.45 0.45 0.47 1"/>
  <geom class="look" type="cylinder" pos="0 0 0.02" size="0.03 0.0017" material="black"/>
  <site name="place/stove" pos="0 0 0.055" size="0.115 0.125 0.035"/>
</mujoco>
