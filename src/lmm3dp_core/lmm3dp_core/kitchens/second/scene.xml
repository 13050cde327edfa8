<mujoco model="second">
  <include file="../common/parts/shared.xml"/>
  <default>
    <default class="hinge"><joint axis="0 0 1" range="0 90" frictionloss="0.3" damping="0.4" armature="0.002"/></default>
  </default>
  <asset>
    <material name="stone" rgba="0.6 0.7 0.62 1" specular="0"/>
    <material name="paint" rgba="0.93 0.94 0.96 1"/>
    <material name="front" rgba="0.45 0.3 0.2 1"/>
    <material name="basin" rgba="0.93 0.9 0.82 1"/>
    <material name="lever" rgba="0.9 0.4 0.15 1"/>
    <material name="purple" rgba="0.5 0.22 0.7 1"/>
    <material name="yellow" rgba="0.98 0.85 0.2 1"/>
    <mesh name="shelf" vertex="0 0 0.004  0.245 0 0.004  0.237 -0.063 0.004  0.212 -0.122 0.004  0.173 -0.173 0.004  0.123 -0.212 0.004  0.063 -0.237 0.004  0 -0.245 0.004
                               0 0 0.014  0.245 0 0.014  0.237 -0.063 0.014  0.212 -0.122 0.014  0.173 -0.173 0.014  0.123 -0.212 0.014  0.063 -0.237 0.014  0 -0.245 0.014"/>
  </asset>
  <worldbody>
    <body name="unit">
      <!-- The worktop, in four slabs around the sink, and its base. -->
      <geom pos="0.3 -0.275 -0.02" size="0.6 0.605 0.02" material="stone"/>
      <geom pos="0.3 0.66 -0.02" size="0.6 0.09 0.02" material="stone"/>
      <geom pos="0.005 0.45 -0.02" size="0.305 0.12 0.02" material="stone"/>
      <geom pos="0.755 0.45 -0.02" size="0.145 0.12 0.02" material="stone"/>
      <geom class="look" pos="0.3 -0.065 -0.33" size="0.58 0.795 0.27" material="front"/>
      <geom class="look" pos="0.875 -0.065 -0.05" size="0.005 0.795 0.012" material="front"/>
      <geom class="look" pos="0.3 0.725 -0.05" size="0.58 0.005 0.012" material="front"/>
      <site name="place/counter" pos="0.3 -0.065 0.035" size="0.6 0.815 0.035"/>

      <frame pos="0.46 0.45 0"><include file="../common/parts/sink.xml"/></frame>
      <frame pos="0.53 0.64 0" euler="0 0 180"><include file="../common/parts/spout.xml"/></frame>
      <frame pos="0.28 0.66 0" euler="0 0 180"><include file="../common/parts/lever.xml"/></frame>
      <frame pos="0.15 0.38 0"><include file="../common/parts/stove.xml"/></frame>
      <frame pos="0.09 0.54 0"><include file="../common/parts/button.xml"/></frame>

      <!-- Corner cabinets, each from its hinge. A quarter-round shelf swings out with the door. -->
      <frame pos="0.51 -0.44 0" euler="0 0 35">
        <geom pos="0.12 -0.133 0.135" size="0.15 0.133 0.006" material="purple"/>
        <geom pos="-0.024 -0.133 0.065" size="0.006 0.133 0.065" material="paint"/>
        <geom pos="0.264 -0.133 0.065" size="0.006 0.133 0.065" material="paint"/>
        <geom pos="0.12 -0.262 0.065" size="0.15 0.004 0.065" material="paint"/>
        <body name="left_cabinet">
          <joint name="left_cabinet" class="hinge"/>
          <geom pos="0.125 0 0.066" size="0.128 0.005 0.06" material="purple"/>
          <geom type="mesh" mesh="shelf" material="lining"/>
          <geom pos="0.003 -0.12 0.027" size="0.003 0.12 0.015" material="purple"/>
          <replicate count="6" euler="0 0 -15">
            <geom pos="0.24 -0.0316 0.027" euler="0 0 -7.5" size="0.003 0.033 0.015" material="purple"/>
          </replicate>
          <geom type="cylinder" fromto="0.2 0 0.06 0.2 0.052 0.06" size="0.006" material="steel"/>
          <geom type="cylinder" pos="0.2 0.054 0.078" size="0.015 0.024" material="knob"/>
          <site name="handle/left_cabinet" pos="0.2 0.054 0.085"/>
          <site name="place/left_cabinet" pos="0.12 -0.12 0.069" euler="0 0 -90" size="0.12 0.12 0.055"/>
        </body>
      </frame>
      <frame pos="0.24 -0.63 0" euler="0 0 35">
        <geom pos="0.12 -0.133 0.135" size="0.15 0.133 0.006" material="yellow"/>
        <geom pos="-0.024 -0.133 0.065" size="0.006 0.133 0.065" material="paint"/>
        <geom pos="0.264 -0.133 0.065" size="0.006 0.133 0.065" material="paint"/>
        <geom pos="0.12 -0.262 0.065" size="0.15 0.004 0.065" material="paint"/>
        <body name="right_cabinet">
          <joint name="right_cabinet" class="hinge"/>
          <geom pos="0.125 0 0.066" size="0.128 0.005 0.06" material="yellow"/>
          <geom type="mesh" mesh="shelf" material="lining"/>
          <geom pos="0.003 -0.12 0.027" size="0.003 0.12 0.015" material="yellow"/>
          <replicate count="6" euler="0 0 -15">
            <geom pos="0.24 -0.0316 0.027" euler="0 0 -7.5" size="0.003 0.033 0.015" material="yellow"/>
          </replicate>
          <geom type="cylinder" fromto="0.2 0 0.06 0.2 0.052 0.06" size="0.006" material="steel"/>
          <geom type="cylinder" pos="0.2 0.054 0.078" size="0.015 0.024" material="knob"/>
          <site name="handle/right_cabinet" pos="0.2 0.054 0.085"/>
          <site name="place/right_cabinet" pos="0.12 -0.12 0.069" euler="0 0 -90" size="0.12 0.12 0.055"/>
        </body>
      </frame>
    </body>
  </worldbody>
</mujoco>
