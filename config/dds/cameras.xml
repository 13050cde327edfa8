<?xml version="1.0" encoding="UTF-8"?>
<!-- For the nodes that publish images. The default segment, 512 KiB, is smaller than one VGA image. -->
<dds xmlns="http://www.eprosima.com/XMLSchemas/fastRTPS_Profiles">
  <profiles>
    <transport_descriptors>
      <transport_descriptor>
        <transport_id>roomy_shared_memory</transport_id>
        <type>SHM</type>
        <segment_size>16777216</segment_size>
      </transport_descriptor>
      <transport_descriptor>
        <transport_id>udp</transport_id>
        <type>UDPv4</type>
        <maxInitialPeersRange>32</maxInitialPeersRange>
      </transport_descriptor>
    </transport_descriptors>
    <participant profile_name="cameras" is_default_profile="true">
      <rtps>
        <useBuiltinTransports>false</useBuiltinTransports>
        <userTransports>
          <transport_id>roomy_shared_memory</transport_id>
          <transport_id>udp</transport_id>
        </userTransports>
      </rtps>
    </participant>
  </profiles>
</dds>
