<!-- A `place/` site is the volume of a place, its bottom the surface to rest on. A `handle/` site is
     where a fixture is gripped, with the fingers closing along its x axis. -->
<mujoco model="first">
  <default>
    <geom type="box" density="300" solref="0.01 1"/>
    <site type="box" group="4"/>
    <default class="look"><geom contype="0" conaffinity="0" mass="0"/></default>
  </default>
  <asset>
    <material name="wood" rgba="0.84 0.72 0.55 1" specular="0"/>
    <material name="paint" rgba="0.96 0.95 0.9 1"/>
    <material name="door" rgba="0.55 0.76 0.7 1"/>
    <material name="lining" rgba="0.9 0.88 0.84 1"/>
    <material name="steel" rgba="0.66 0.69 0.73 1" specular="0.9"/>
    <material name="basin" rgba="0.76 0.79 0.82 1"/>
    <material name="knob" rgba="0.25 0.25 0.28 1"/>
    <material name="black" rgba="0.1 0.1 0.11 1"/>
    <material name="water" rgba="0.3 0.72 1 1" emission="0.3"/>
    <material name="flame" rgba="1 0.25 0.05 1" emission="0.8"/>
  </asset>
  <worldbody>
    <body name="unit">
      <!-- The worktop, in four slabs around the sink, and the cupboards under it. -->
      <geom pos="0.3 0.275 -0.02" size="0.6 0.565 0.02" material="wood"/>
      <geom pos="0.3 -0.62 -0.02" size="0.6 0.09 0.02" material="wood"/>
      <geom pos="0.005 -0.41 -0.02" size="0.305 0.12 0.02" material="wood"/>
      <geom pos="0.755 -0.41 -0.02" size="0.145 0.12 0.02" material="wood"/>
      <geom class="look" pos="0.3 0.065 -0.33" size="0.58 0.755 0.27" material="paint"/>
      <geom class="look" pos="0.875 0.065 -0.05" size="0.005 0.755 0.012" material="paint"/>
      <geom class="look" pos="0.3 -0.685 -0.05" size="0.58 0.005 0.012" material="paint"/>
      <replicate count="4" offset="0 0.37 0">
        <geom class="look" pos="0.885 -0.49 -0.31" size="0.005 0.17 0.24" material="door"/>
        <geom class="look" type="sphere" pos="0.9 -0.37 -0.14" size="0.014" material="paint"/>
      </replicate>
      <site name="place/counter" pos="0.3 0.065 0.035" size="0.6 0.775 0.035"/>

      <!-- The sink. -->
      <geom pos="0.46 -0.41 -0.07" size="0.16 0.13 0.02" material="basin"/>
      <geom pos="0.302 -0.41 -0.025" size="0.009 0.137 0.027" material="steel"/>
      <geom pos="0.618 -0.41 -0.025" size="0.009 0.137 0.027" material="steel"/>
      <geom pos="0.46 -0.538 -0.025" size="0.15 0.009 0.027" material="steel"/>
      <geom pos="0.46 -0.282 -0.025" size="0.15 0.009 0.027" material="steel"/>
      <geom class="look" type="cylinder" pos="0.46 -0.41 -0.05" size="0.018 0.0006" material="knob"/>
      <site name="place/sink" pos="0.46 -0.41 -0.02" size="0.15 0.12 0.03"/>

      <!-- The faucet and its lever. Geoms named `shows/` appear while their fixture is on. -->
      <geom type="cylinder" pos="0.53 -0.6 0.01" size="0.026 0.01" material="steel"/>
      <geom type="capsule" fromto="0.53 -0.6 0 0.53 -0.6 0.13" size="0.012" material="steel"/>
      <geom type="capsule" fromto="0.53 -0.6 0.13 0.53 -0.575 0.16" size="0.012" material="steel"/>
      <geom type="capsule" fromto="0.53 -0.575 0.16 0.53 -0.53 0.16" size="0.012" material="steel"/>
      <geom type="capsule" fromto="0.53 -0.53 0.16 0.53 -0.508 0.135" size="0.012" material="steel"/>
      <geom name="shows/faucet/stream" class="look" type="cylinder" fromto="0.53 -0.506 0.13 0.53 -0.506 -0.05" size="0.008" material="water"/>
      <geom name="shows/faucet/puddle" class="look" type="cylinder" pos="0.5 -0.43 -0.05" size="0.098 0.0012" material="water"/>
      <geom type="cylinder" pos="0.31 -0.63 0.022" size="0.02 0.022" material="steel"/>
      <body name="faucet" pos="0.31 -0.63 0.062" euler="0 0 -30">
        <joint name="faucet" axis="0 0 1" range="0 60" frictionloss="0.04" damping="0.03" armature="0.002"/>
        <geom type="cylinder" size="0.016 0.016" material="steel"/>
        <geom pos="0 0.045 0" size="0.008 0.045 0.012" rgba="0.1 0.62 0.68 1"/>
        <site name="handle/faucet" pos="0 0.06 0"/>
      </body>

      <!-- The stove and its button. -->
      <geom pos="0.15 -0.39 0.01" size="0.115 0.125 0.01" material="paint"/>
      <geom class="look" pos="0.15 -0.39 0.02" size="0.105 0.115 0.0004" material="black"/>
      <geom class="look" type="cylinder" pos="0.15 -0.39 0.02" size="0.08 0.0007" rgba="0.45 0.45 0.47 1"/>
      <geom name="shows/stove/outer" class="look" type="cylinder" pos="0.15 -0.39 0.02" size="0.098 0.0009" material="flame"/>
      <geom class="look" type="cylinder" pos="0.15 -0.39 0.02" size="0.066 0.0011" material="black"/>
      <geom class="look" type="cylinder" pos="0.15 -0.39 0.02" size="0.046 0.0014" rgba="0.45 0.45 0.47 1"/>
      <geom class="look" type="cylinder" pos="0.15 -0.39 0.02" size="0.03 0.0017" material="black"/>
      <site name="place/stove" pos="0.15 -0.39 0.055" size="0.115 0.125 0.035"/>
      <geom pos="0.12 -0.55 0.01" size="0.04 0.035 0.01" material="paint"/>
      <body name="stove" pos="0.12 -0.55 0.036" gravcomp="1">
        <joint name="stove" type="slide" axis="0 0 -1" range="0 0.01" frictionloss="2" damping="5" armature="0.1"/>
        <geom type="cylinder" size="0.018 0.005" rgba="0.85 0.1 0.3 1"/>
        <geom class="look" type="cylinder" pos="0 0 -0.01" size="0.014 0.008" material="knob"/>
      </body>

      <!-- The chest of drawers. -->
      <geom pos="0.4 0.66 0.135" size="0.225 0.14 0.006" material="paint"/>
      <geom pos="0.181 0.66 0.065" size="0.006 0.14 0.065" material="paint"/>
      <geom pos="0.619 0.66 0.065" size="0.006 0.14 0.065" material="paint"/>
      <geom pos="0.4 0.796 0.065" size="0.225 0.004 0.065" material="paint"/>
      <body name="left_drawer" pos="0.295 0.52 0">
        <joint name="left_drawer" type="slide" axis="0 -1 0" range="0 0.25" frictionloss="1.5" damping="8"/>
        <geom pos="0 0.005 0.066" size="0.102 0.005 0.06" rgba="0.82 0.1 0.1 1"/>
        <geom pos="0 0.135 0.009" size="0.1 0.125 0.005" material="lining"/>
        <geom pos="-0.098 0.135 0.032" size="0.003 0.125 0.02" rgba="0.82 0.1 0.1 1"/>
        <geom pos="0.098 0.135 0.032" size="0.003 0.125 0.02" rgba="0.82 0.1 0.1 1"/>
        <geom pos="0 0.263 0.064" size="0.1 0.003 0.055" material="lining"/>
        <geom type="cylinder" fromto="0 0 0.08 0 -0.04 0.08" size="0.007" material="steel"/>
        <geom pos="0 -0.052 0.08" size="0.012 0.018 0.016" material="knob"/>
        <site name="handle/left_drawer" pos="0 -0.054 0.08"/>
        <site name="place/left_drawer" pos="0 0.135 0.069" size="0.1 0.125 0.055"/>
      </body>
      <body name="right_drawer" pos="0.505 0.52 0">
        <joint name="right_drawer" type="slide" axis="0 -1 0" range="0 0.25" frictionloss="1.5" damping="8"/>
        <geom pos="0 0.005 0.066" size="0.102 0.005 0.06" rgba="1 0.55 0.08 1"/>
        <geom pos="0 0.135 0.009" size="0.1 0.125 0.005" material="lining"/>
        <geom pos="-0.098 0.135 0.032" size="0.003 0.125 0.02" rgba="1 0.55 0.08 1"/>
        <geom pos="0.098 0.135 0.032" size="0.003 0.125 0.02" rgba="1 0.55 0.08 1"/>
        <geom pos="0 0.263 0.064" size="0.1 0.003 0.055" material="lining"/>
        <geom type="cylinder" fromto="0 0 0.08 0 -0.04 0.08" size="0.007" material="steel"/>
        <geom pos="0 -0.052 0.08" size="0.012 0.018 0.016" material="knob"/>
        <site name="handle/right_drawer" pos="0 -0.054 0.08"/>
        <site name="place/right_drawer" pos="0 0.135 0.069" size="0.1 0.125 0.055"/>
      </body>
    </body>
  </worldbody>
  <contact>
    <exclude body1="unit" body2="faucet"/>
    <exclude body1="unit" body2="stove"/>
    <exclude body1="unit" body2="left_drawer"/>
    <exclude body1="unit" body2="right_drawer"/>
  </contact>
</mujoco>
