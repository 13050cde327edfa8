<!-- A pineapple lying on its side. -->
<mujoco model="pineapple">
  <include file="defaults.xml"/>
  <asset>
    <texture name="skin" type="2d" file="pineapple.png"/>
    <material name="skin" texture="skin"/>
    <mesh name="body" builtin="cone" params="8 1" scale="0.0254 0.0254 0.03"/>
  </asset>
  <worldbody>
    <body name="pineapple">
      <freejoint name="pineapple"/>
      <geom class="hull" type="mesh" mesh="body" pos="-0.016 0 0.0235" euler="0 90 22.5"/>
      <geom class="hull" type="capsule" fromto="0.02 0 0.0235 0.04 0 0.0235" size="0.012" density="100"/>
      <geom class="look" type="ellipsoid" pos="-0.016 0 0.0245" size="0.037 0.0255 0.0255" material="skin"/>
      <frame pos="0.016 0 0.0245">
        <geom class="look" type="ellipsoid" fromto="0 0 0 0.044 0 0" size="0.006" rgba="0.2 0.62 0.2 1"/>
        <replicate count="5" euler="72 0 0">
          <geom class="look" type="ellipsoid" fromto="-0.004 0 0 0.039 0.013 0" size="0.0048" rgba="0.14 0.55 0.18 1"/>
          <geom class="look" type="ellipsoid" fromto="-0.004 0 0 0.027 0.018 0.013" size="0.0048" rgba="0.1 0.45 0.15 1"/>
        </replicate>
      </frame>
    </body>
  </worldbody>
</mujoco>
