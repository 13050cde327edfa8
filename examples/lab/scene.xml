<!-- The robot's base is the origin. Each piece of furniture has its origin at the foot of its
     front, with x pointing into it. -->
<mujoco model="lab">
  <default>
    <geom type="box" density="300" solref="0.01 1"/>
    <site type="box" group="4"/>
    <default class="look"><geom contype="0" conaffinity="0" mass="0"/></default>
  </default>
  <asset>
    <texture name="oak" type="2d" file="worktop.png"/>
    <material name="oak" texture="oak" texrepeat="3 4" specular="0"/>
    <material name="enamel" rgba="0.9 0.9 0.92 1"/>
    <material name="steel" rgba="0.7 0.72 0.76 1" specular="0.9"/>
    <material name="black" rgba="0.12 0.12 0.14 1"/>
    <material name="glass" rgba="0.2 0.25 0.3 1" specular="0.8"/>
    <material name="blue" rgba="0.2 0.36 0.6 1"/>
    <material name="pale_blue" rgba="0.45 0.62 0.82 1"/>
    <material name="walnut" rgba="0.42 0.27 0.16 1"/>
  </asset>
  <worldbody>
    <body name="unit">
      <geom pos="0.15 0 -0.02" size="0.8 0.95 0.02" material="oak"/>
      <site name="place/counter" pos="0.15 0 0.035" size="0.8 0.95 0.035"/>

      <!-- A microwave oven with a cavity of 33 x 24 x 22 cm, its door hinged on the left. -->
      <body name="oven" pos="-0.15 0.48 0" euler="0 0 201">
        <geom pos="0.125 -0.04 0.015" size="0.125 0.215 0.015" material="enamel"/>
        <geom pos="0.125 -0.04 0.257" size="0.125 0.215 0.007" material="enamel"/>
        <geom pos="0.245 -0.04 0.14" size="0.005 0.215 0.11" material="enamel"/>
        <geom pos="0.125 0.17 0.14" size="0.125 0.005 0.11" material="enamel"/>
        <geom pos="0.125 -0.21 0.14" size="0.125 0.045 0.11" material="enamel"/>
        <geom pos="-0.008 -0.214 0.137" size="0.008 0.041 0.127" material="black"/>
        <geom class="look" pos="-0.016 -0.214 0.22" size="0.001 0.028 0.013" rgba="0.3 0.9 0.5 1"/>
        <replicate count="2" offset="0 0 0.07">
          <geom class="look" type="cylinder" fromto="-0.016 -0.214 0.07 -0.024 -0.214 0.07" size="0.02" material="steel"/>
        </replicate>
        <geom class="look" type="cylinder" pos="0.12 0 0.03" size="0.11 0.0005" rgba="0.72 0.8 0.8 1"/>
        <site name="place/microwave" pos="0.12 0 0.14" size="0.12 0.165 0.11"/>
        <body name="door" pos="-0.008 0.175 0">
          <joint name="microwave" axis="0 0 -1" range="0 90" frictionloss="0.4" damping="0.4" armature="0.002"/>
          <geom pos="0 -0.172 0.137" size="0.008 0.172 0.127" material="black"/>
          <geom class="look" pos="-0.008 -0.145 0.137" size="0.0005 0.115 0.09" material="glass"/>
          <replicate count="2" offset="0 0 0.13">
            <geom type="cylinder" fromto="0 -0.28 0.125 -0.055 -0.28 0.125" size="0.007" material="steel"/>
          </replicate>
          <geom name="handle/microwave" type="capsule" fromto="-0.055 -0.28 0.12 -0.055 -0.28 0.26" size="0.01" material="steel"/>
        </body>
      </body>

      <!-- A chest with one drawer, which has a level bar for a handle. -->
      <body name="chest" pos="0.34 -0.55 0" euler="0 0 -107">
        <geom pos="0.11 0 0.095" size="0.11 0.12 0.095" material="blue"/>
        <geom pos="0.11 0 0.295" size="0.11 0.12 0.005" material="blue"/>
        <geom pos="0.215 0 0.24" size="0.005 0.12 0.05" material="blue"/>
        <geom pos="0.11 0.115 0.24" size="0.11 0.005 0.05" material="blue"/>
        <geom pos="0.11 -0.115 0.24" size="0.11 0.005 0.05" material="blue"/>
        <body name="tray" pos="0 0 0.24">
          <joint name="drawer" type="slide" axis="-1 0 0" range="0 0.15" frictionloss="2" damping="8"/>
          <geom pos="-0.006 0 0" size="0.006 0.115 0.053" material="pale_blue"/>
          <geom pos="0.1 0 -0.044" size="0.1 0.105 0.003" material="enamel"/>
          <geom pos="0.1 0.103 -0.01" size="0.1 0.003 0.035" material="enamel"/>
          <geom pos="0.1 -0.103 -0.01" size="0.1 0.003 0.035" material="enamel"/>
          <geom pos="0.2 0 -0.01" size="0.003 0.105 0.035" material="enamel"/>
          <replicate count="2" offset="0 0.14 0">
            <geom type="cylinder" fromto="0 -0.07 0 -0.055 -0.07 0" size="0.006" material="steel"/>
          </replicate>
          <geom name="handle/drawer" type="capsule" fromto="-0.055 -0.075 0 -0.055 0.075 0" size="0.009" material="steel"/>
        </body>
      </body>

      <!-- A shelf, with a board 22 cm above it. -->
      <body name="rack" pos="-0.22 -0.47 0" euler="0 0 170">
        <geom pos="0.1 0 0.172" size="0.1 0.18 0.008" material="walnut"/>
        <geom pos="0.1 0 0.408" size="0.1 0.18 0.008" material="walnut"/>
        <geom pos="0.1 0.186 0.208" size="0.1 0.006 0.208" material="walnut"/>
        <geom pos="0.1 -0.186 0.208" size="0.1 0.006 0.208" material="walnut"/>
        <geom pos="0.204 0 0.208" size="0.004 0.192 0.208" material="walnut"/>
        <site name="place/shelf" pos="0.1 0 0.29" size="0.1 0.18 0.11"/>
      </body>
    </body>
  </worldbody>
</mujoco>
