<!-- A grey frying pan. -->
<mujoco model="pan">
  <include file="defaults.xml"/>
  <worldbody>
    <body name="pan">
      <freejoint name="pan"/>
      <frame pos="-0.026 0 0">
        <geom type="cylinder" pos="0 0 0.003" size="0.038 0.003" rgba="0.3 0.31 0.33 1" density="1200"/>
        <replicate count="14" euler="0 0 25.714">
          <geom type="box" pos="0.04 0 0.014" euler="0 12 0" size="0.002 0.01 0.012" rgba="0.5 0.51 0.54 1"/>
        </replicate>
        <geom type="box" pos="0.069 0 0.021" size="0.027 0.007 0.006" rgba="0.08 0.08 0.09 1"/>
      </frame>
    </body>
  </worldbody>
</mujoco>
