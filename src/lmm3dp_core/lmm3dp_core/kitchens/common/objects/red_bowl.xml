<!-- A red bowl. -->
<mujoco model="red_bowl">
  <include file="defaults.xml"/>
  <asset>
    <material name="glaze" rgba="0.88 0.12 0.14 1"/>
  </asset>
  <worldbody>
    <body name="red_bowl">
      <freejoint name="red_bowl"/>
      <include file="bowl.xml"/>
    </body>
  </worldbody>
</mujoco>
