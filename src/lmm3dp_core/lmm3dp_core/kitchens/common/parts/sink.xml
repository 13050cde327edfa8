<!-- Fills a hole of 30 x 24 cm in the worktop. -->
<mujoco>
  <geom pos="0 0 -0.07" size="0.16 0.13 0.02" material="basin"/>
  <geom pos="-0.158 0 -0.025" size="0.009 0.137 0.027" material="steel"/>
  <geom pos="0.158 0 -0.025" size="0.009 0.137 0.027" material="steel"/>
  <geom pos="0 -0.128 -0.025" size="0.15 0.009 0.027" material="steel"/>
  <geom pos="0 0.128 -0.025" size="0.15 0.009 0.027" material="steel"/>
  <geom class="look" type="cylinder" pos="0 0 -0.05" size="0.018 0.0006" material="knob"/>
  <geom name="shows/faucet/puddle" class="look" type="cylinder" pos="0.04 -0.02 -0.05" size="0.098 0.0012" material="water"/>
  <site name="place/sink" pos="0 0 -0.02" size="0.15 0.12 0.03"/>
</mujoco>
