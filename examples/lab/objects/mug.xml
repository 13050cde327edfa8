<mujoco model="mug">
  <default><geom density="1500" friction="0.8 0.01 0.002" solref="0.008 1" rgba="0.8 0.14 0.12 1"/></default>
  <worldbody>
    <body name="mug">
      <freejoint name="mug"/>
      <geom type="cylinder" pos="0 0 0.004" size="0.03 0.004"/>
      <replicate count="14" euler="0 0 25.714">
        <geom type="box" pos="0.028 0 0.055" size="0.002 0.0068 0.05"/>
      </replicate>
      <geom type="capsule" fromto="0.03 0 0.054 0.046 0 0.048" size="0.004"/>
      <geom type="capsule" fromto="0.046 0 0.048 0.048 0 0.026" size="0.004"/>
      <geom type="capsule" fromto="0.048 0 0.026 0.03 0 0.014" size="0.004"/>
    </body>
  </worldbody>
</mujoco>
