<!-- Points along y when half way. -->
<mujoco>
  <geom type="cylinder" pos="0 0 0.022" size="0.02 0.022" material="steel"/>
  <body name="faucet" pos="0 0 0.062" euler="0 0 -30">
    <joint name="faucet" axis="0 0 1" range="0 60" frictionloss="0.04" damping="0.03" armature="0.002"/>
    <geom type="cylinder" size="0.016 0.016" material="steel"/>
    <geom pos="0 0.045 0" size="0.008 0.045 0.012" material="lever"/>
    <site name="handle/faucet" pos="0 0.06 0"/>
  </body>
</mujoco>
