<!-- What every kitchen shares: the solver's settings, the light, the floor and the wall. -->
<mujoco model="room">
  <!-- Elliptic cones with a high impratio keep a pinched object from creeping out of the fingers. -->
  <option timestep="0.002" integrator="discrete" cone="elliptic" impratio="10"/>
  <statistic extent="1" center="0.4 0 0"/>
  <visual>
    <global offwidth="640" offheight="480"/>
    <quality offsamples="0" shadowsize="0" numslices="16" numstacks="8" numquads="1"/>
    <map znear="0.02" zfar="10"/>
    <headlight active="0"/>
  </visual>
  <asset>
    <texture name="tiles" type="2d" builtin="flat" mark="edge" width="32" height="32" rgb1="0.8 0.9 0.93" markrgb="1 1 1"/>
    <material name="tiles" texture="tiles" texrepeat="16 16" texuniform="true"/>
    <texture name="floor" type="2d" builtin="checker" width="32" height="32" rgb1="0.75 0.74 0.7" rgb2="0.6 0.6 0.58"/>
    <material name="floor" texture="floor" texrepeat="4 4" texuniform="true"/>
  </asset>
  <worldbody>
    <light type="directional" dir="-0.45 0.3 -1" ambient="0.5 0.5 0.5" diffuse="0.5 0.5 0.48" specular="0.1 0.1 0.1" castshadow="false"/>
    <light type="directional" dir="0.1 1 -0.4" diffuse="0.2 0.2 0.22" specular="0 0 0" castshadow="false"/>
    <geom name="floor" type="plane" pos="0 0 -0.6" size="4 4 1" material="floor"/>
    <geom type="plane" pos="-0.36 0 0.4" zaxis="1 0 0" size="1 2 1" material="tiles" contype="0" conaffinity="0"/>
    <geom type="plane" pos="0 0.95 0.4" zaxis="0 -1 0" size="2 1 1" material="tiles" contype="0" conaffinity="0"/>
  </worldbody>
</mujoco>
