<mujoco model="first">
  <include file="../common/parts/shared.xml"/>
  <asset>
    <material name="wood" rgba="0.84 0.72 0.55 1" specular="0"/>
    <material name="paint" rgba="0.96 0.95 0.9 1"/>
    <material name="door" rgba="0.55 0.76 0.7 1"/>
    <material name="basin" rgba="0.76 0.79 0.82 1"/>
    <material name="lever" rgba="0.1 0.62 0.68 1"/>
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

      <frame pos="0.46 -0.41 0"><include file="../common/parts/sink.xml"/></frame>
      <frame pos="0.53 -0.6 0"><include file="../common/parts/spout.xml"/></frame>
      <frame pos="0.31 -0.63 0"><include file="../common/parts/lever.xml"/></frame>
      <frame pos="0.15 -0.39 0"><include file="../common/parts/stove.xml"/></frame>
      <frame pos="0.12 -0.55 0"><include file="../common/parts/button.xml"/></frame>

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
</mujoco>
