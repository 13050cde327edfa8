<!-- An object's origin is the middle of its footprint, at the height of the surface it rests on. -->
<mujocoinclude>
  <default>
    <geom density="400" friction="0.8 0.01 0.002" solref="0.008 1"/>
    <default class="look"><geom contype="0" conaffinity="0" mass="0"/></default>
    <default class="hull"><geom group="3"/></default>
  </default>
</mujocoinclude>
