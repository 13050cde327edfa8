<!-- Reaches along y. -->
<mujoco>
  <geom type="cylinder" pos="0 0 0.01" size="0.026 0.01" material="steel"/>
  <geom type="capsule" fromto="0 0 0 0 0 0.13" size="0.012" material="steel"/>
  <geom type="capsule" fromto="0 0 0.13 0 0.025 0.16" size="0.012" material="steel"/>
  <geom type="capsule" fromto="0 0.025 0.16 0 0.07 0.16" size="0.012" material="steel"/>
  <geom type="capsule" fromto="0 0.07 0.16 0 0.092 0.135" size="0.012" material="steel"/>
  <geom name="shows/faucet/stream" class="look" type="cylinder" fromto="0 0.094 0.13 0 0.094 -0.05" size="0.008" material="water"/>
</mujoco>
