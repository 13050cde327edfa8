<!-- A blue bowl. -->
<mujoco model="blue_bowl">
  <include file="defaults.xml"/>
  <asset>
    <material name="glaze" rgba="0.12 0.25 0.88 1"/>
  </asset>
  <worldbody>
    <body name="blue_bowl">
      <freejoint name="blue_bowl"/>
      <include file="bowl.xml"/>
    </body>
  </worldbody>
</mujoco>
