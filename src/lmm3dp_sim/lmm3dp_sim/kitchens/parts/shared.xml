<!-- A `place/` site is the volume of a place, its bottom the surface to rest on. A `handle/` site is
     where a fixture is gripped, with the fingers closing along its x axis. A geom named `shows/`
     appears while its fixture is on. -->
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
  </asset>
  <contact>
    <exclude body1="unit" body2="faucet"/>
    <exclude body1="unit" body2="stove"/>
  </contact>
</mujoco>
