<!-- The defaults, materials and walls of both toy kitchens. -->
<mujoco>
  <default>
    <geom type="box" density="300" solref="0.01 1"/>
    <site type="box" group="4"/>
    <default class="look"><geom contype="0" conaffinity="0" mass="0"/></default>
  </default>
  <asset>
    <material name="lining" rgba="0.9 0.88 0.84 1"/>
    <material name="steel" rgba="0.66 0.69 0.73 1" specular="0.9"/>
    <material name="knob" rgba="0.25 0.25 0.28 1"/>
    <material name="black" rgba="0.1 0.1 0.11 1"/>
    <material name="water" rgba="0.3 0.72 1 1" emission="0.3"/>
    <material name="flame" rgba="1 0.25 0.05 1" emission="0.8"/>
    <texture name="tiles" type="2d" builtin="flat" mark="edge" width="32" height="32" rgb1="0.8 0.9 0.93" markrgb="1 1 1"/>
    <material name="tiles" texture="tiles" texrepeat="16 16" texuniform="true"/>
  </asset>
  <worldbody>
    <geom type="plane" pos="-0.36 0 0.4" zaxis="1 0 0" size="1 2 1" material="tiles" contype="0" conaffinity="0"/>
    <geom type="plane" pos="0 0.95 0.4" zaxis="0 -1 0" size="2 1 1" material="tiles" contype="0" conaffinity="0"/>
  </worldbody>
</mujoco>
