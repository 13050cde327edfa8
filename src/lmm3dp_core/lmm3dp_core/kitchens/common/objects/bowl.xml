<!-- A bowl's shape: a cone that nests in another bowl, under an upright lip to pinch. -->
<mujocoinclude>
  <geom type="cylinder" pos="0 0 0.003" size="0.053 0.003" material="glaze" density="900"/>
  <replicate count="18" euler="0 0 20">
    <geom type="box" pos="0.0625 0 0.016" euler="0 38 0" size="0.002 0.0125 0.0175" material="glaze"/>
    <geom type="box" pos="0.073 0 0.039" size="0.0025 0.0133 0.011" material="glaze"/>
  </replicate>
</mujocoinclude>
