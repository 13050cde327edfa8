<!-- The Franka Emika Panda, with a camera on its hand. Dimensions, inertias and meshes are from
     franka_description (Apache-2.0, see meshes/LICENSE); the visual meshes are decimated. -->
<mujoco model="panda">
  <compiler angle="radian" meshdir="meshes"/>
  <default>
    <joint armature="0.1" damping="0.5"/>
    <default class="look"><geom type="mesh" contype="0" conaffinity="0" group="2"/></default>
    <default class="hull"><geom type="mesh" group="3"/></default>
    <default class="finger">
      <joint type="slide" axis="0 1 0" range="0 0.04" armature="0.5" damping="10"/>
      <geom type="box" group="3" friction="1 0.02" condim="4" priority="1" solref="0.005 1" solimp="0.98 0.999 0.001"/>
    </default>
  </default>
  <asset>
    <material name="white" rgba="0.93 0.93 0.93 1"/>
    <material name="dark" rgba="0.2 0.2 0.22 1"/>
    <mesh file="link0_white.stl" inertia="shell"/><mesh file="link0_dark.stl" inertia="shell"/><mesh file="link0_hull.stl"/>
    <mesh file="link1_white.stl" inertia="shell"/><mesh file="link1_hull.stl"/>
    <mesh file="link2_white.stl" inertia="shell"/><mesh file="link2_hull.stl"/>
    <mesh file="link3_white.stl" inertia="shell"/><mesh file="link3_dark.stl" inertia="shell"/><mesh file="link3_hull.stl"/>
    <mesh file="link4_white.stl" inertia="shell"/><mesh file="link4_dark.stl" inertia="shell"/><mesh file="link4_hull.stl"/>
    <mesh file="link5_white.stl" inertia="shell"/><mesh file="link5_dark.stl" inertia="shell"/><mesh file="link5_hull.stl"/>
    <mesh file="link6_white.stl" inertia="shell"/><mesh file="link6_dark.stl" inertia="shell"/><mesh file="link6_hull.stl"/>
    <mesh file="link7_white.stl" inertia="shell"/><mesh file="link7_dark.stl" inertia="shell"/><mesh file="link7_hull.stl"/>
    <mesh file="hand_white.stl" inertia="shell"/><mesh file="hand_dark.stl" inertia="shell"/><mesh file="hand_hull.stl"/>
    <mesh file="finger_white.stl" inertia="shell"/><mesh file="finger_dark.stl" inertia="shell"/>
  </asset>
  <worldbody>
    <body name="link0">
      <geom class="look" mesh="link0_white" material="white"/>
      <geom class="look" mesh="link0_dark" material="dark"/>
      <geom class="hull" mesh="link0_hull"/>
      <body name="link1" pos="0 0 0.333" gravcomp="1">
        <inertial mass="4.970684" pos="0.003875 0.002081 -0.04762" fullinertia="0.70337 0.70661 0.009117 -0.000139 0.006772 0.019169"/>
        <joint name="joint1" range="-2.8973 2.8973"/>
        <geom class="look" mesh="link1_white" material="white"/>
        <geom class="hull" mesh="link1_hull"/>
        <body name="link2" pos="0 0 0" quat="1 -1 0 0" gravcomp="1">
          <inertial mass="0.646926" pos="-0.003141 -0.02872 0.003495" fullinertia="0.007962 0.02811 0.025995 -0.003925 0.010254 0.000704"/>
          <joint name="joint2" range="-1.7628 1.7628"/>
          <geom class="look" mesh="link2_white" material="white"/>
          <geom class="hull" mesh="link2_hull"/>
          <body name="link3" pos="0 -0.316 0" quat="1 1 0 0" gravcomp="1">
            <inertial mass="3.228604" pos="0.027518 0.039252 -0.066502" fullinertia="0.037242 0.036155 0.01083 -0.004761 -0.011396 -0.012805"/>
            <joint name="joint3" range="-2.8973 2.8973"/>
            <geom class="look" mesh="link3_white" material="white"/>
            <geom class="look" mesh="link3_dark" material="dark"/>
            <geom class="hull" mesh="link3_hull"/>
            <body name="link4" pos="0.0825 0 0" quat="1 1 0 0" gravcomp="1">
              <inertial mass="3.587895" pos="-0.05317 0.104419 0.027454" fullinertia="0.025853 0.019552 0.028323 0.007796 -0.001332 0.008641"/>
              <joint name="joint4" range="-3.0718 -0.0698"/>
              <geom class="look" mesh="link4_white" material="white"/>
              <geom class="look" mesh="link4_dark" material="dark"/>
              <geom class="hull" mesh="link4_hull"/>
              <body name="link5" pos="-0.0825 0.384 0" quat="1 -1 0 0" gravcomp="1">
                <inertial mass="1.225946" pos="-0.011953 0.041065 -0.038437" fullinertia="0.035549 0.029474 0.008627 -0.002117 -0.004037 0.000229"/>
                <joint name="joint5" range="-2.8973 2.8973"/>
                <geom class="look" mesh="link5_white" material="white"/>
                <geom class="look" mesh="link5_dark" material="dark"/>
                <geom class="hull" mesh="link5_hull"/>
                <body name="link6" pos="0 0 0" quat="1 1 0 0" gravcomp="1">
                  <inertial mass="1.666555" pos="0.060149 -0.014117 -0.010517" fullinertia="0.001964 0.004354 0.005433 0.000109 -0.001158 0.000341"/>
                  <joint name="joint6" range="-0.0175 3.7525"/>
                  <geom class="look" mesh="link6_white" material="white"/>
                  <geom class="look" mesh="link6_dark" material="dark"/>
                  <geom class="hull" mesh="link6_hull"/>
                  <body name="link7" pos="0.088 0 0" quat="1 1 0 0" gravcomp="1">
                    <inertial mass="0.735522" pos="0.010517 -0.004252 0.061597" fullinertia="0.012516 0.010027 0.004815 -0.000428 -0.001196 -0.000741"/>
                    <joint name="joint7" range="-2.8973 2.8973"/>
                    <geom class="look" mesh="link7_white" material="white"/>
                    <geom class="look" mesh="link7_dark" material="dark"/>
                    <geom class="hull" mesh="link7_hull"/>
                    <body name="hand" pos="0 0 0.107" euler="0 0 -0.785398163" gravcomp="1">
                      <inertial mass="0.73" pos="-0.01 0 0.03" diaginertia="0.001 0.0025 0.0017"/>
                      <geom class="look" mesh="hand_white" material="white"/>
                      <geom class="look" mesh="hand_dark" material="dark"/>
                      <geom class="hull" mesh="hand_hull"/>
                      <geom name="wrist_camera" type="box" pos="0.052 0 -0.015" size="0.0125 0.045 0.0125" material="dark"/>
                      <site name="tcp" pos="0 0 0.1034" group="4"/>
                      <body name="leftfinger" pos="0 0 0.0584" childclass="finger" gravcomp="1">
                        <inertial mass="0.015" pos="0 0 0" diaginertia="2.375e-6 2.375e-6 7.5e-7"/>
                        <joint name="finger_joint1"/>
                        <geom class="look" mesh="finger_white" material="white"/>
                        <geom class="look" mesh="finger_dark" material="dark"/>
                        <geom pos="0 0.0185 0.011" size="0.011 0.0075 0.01"/>
                        <geom pos="0 0.0159 0.02835" euler="0.5236 0 0" size="0.00875 0.0035 0.01175"/>
                        <geom pos="0 0.00758 0.04525" size="0.00875 0.0076 0.00925"/>
                      </body>
                      <body name="rightfinger" pos="0 0 0.0584" quat="0 0 0 1" childclass="finger" gravcomp="1">
                        <inertial mass="0.015" pos="0 0 0" diaginertia="2.375e-6 2.375e-6 7.5e-7"/>
                        <joint name="finger_joint2"/>
                        <geom class="look" mesh="finger_white" material="white"/>
                        <geom class="look" mesh="finger_dark" material="dark"/>
                        <geom pos="0 0.0185 0.011" size="0.011 0.0075 0.01"/>
                        <geom pos="0 0.0159 0.02835" euler="0.5236 0 0" size="0.00875 0.0035 0.01175"/>
                        <geom pos="0 0.00758 0.04525" size="0.00875 0.0076 0.00925"/>
                      </body>
                    </body>
                  </body>
                </body>
              </body>
            </body>
          </body>
        </body>
      </body>
    </body>
  </worldbody>
  <contact>
    <exclude body1="link0" body2="link1"/>
    <exclude body1="link5" body2="link7"/>
    <exclude body1="leftfinger" body2="rightfinger"/>
  </contact>
  <equality><joint joint1="finger_joint1" joint2="finger_joint2" solref="0.005 1" solimp="0.98 0.999 0.001"/></equality>
</mujoco>
