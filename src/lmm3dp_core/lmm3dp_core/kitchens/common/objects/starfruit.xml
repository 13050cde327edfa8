<!-- A starfruit lying on two of its five ribs. -->
<mujoco model="starfruit">
  <include file="defaults.xml"/>
  <asset>
    <mesh name="body" builtin="cone" params="6 1" scale="0.0234 0.0234 0.032"/>
  </asset>
  <worldbody>
    <body name="starfruit">
      <freejoint name="starfruit"/>
      <geom class="hull" type="mesh" mesh="body" pos="0 0 0.0203" euler="0 90 30"/>
      <frame pos="0 0 0.021">
        <replicate count="5" euler="72 0 0">
          <geom class="look" type="ellipsoid" pos="0 0 0.008" size="0.042 0.0065 0.017" rgba="0.84 0.9 0.16 1"/>
          <geom class="look" type="ellipsoid" pos="0 0 0.0095" size="0.04 0.002 0.017" rgba="0.45 0.66 0.1 1"/>
        </replicate>
      </frame>
    </body>
  </worldbody>
</mujoco>
