<!-- What every kitchen shares: the solver's settings, the light and the floor. -->
<mujoco model="room">
  <!-- Elliptic cones with a high impratio keep a pinched object from creeping out of the fingers. -->
  <option timestep="0.002" integrator="discrete" cone="elliptic" impratio="10"/>
  <statistic extent="1" center="0.4 0 0"/>
  <visual>
    <global offwidth="640" offheight="480"/>
    <quality offsamples="0" shadowsize="2048" numslices="16" numstacks="8" numquads="1"/>
    <map znear="0.02" zfar="10" shadowclip="1.4"/>
    <headlight active="0"/>
  </visual>
  <asset>
    <texture name="floor" type="2d" builtin="checker" width="32" height="32" rgb1="0.75 0.74 0.7" rgb2="0.6 0.6 0.58"/>
    <material name="floor" texture="floor" texrepeat="4 4" texuniform="true"/>
  </asset>
  <worldbody>
    <light name="sun" type="directional" pos="0.8 -0.45 1.5" dir="-0.45 0.3 -1" diffuse="0.5 0.5 0.48" specular="0.1 0.1 0.1" castshadow="false"/>
    <light type="directional" dir="0.1 1 -0.4" ambient="0.5 0.5 0.5" diffuse="0.2 0.2 0.22" specular="0 0 0" castshadow="false"/>
    <geom name="floor" type="plane" pos="0 0 -0.6" size="4 4 1" material="floor"/>
  </worldbody>
</mujoco>
