<?xml version="1.0" encoding="UTF-8"?>
<!-- Only for ROS_AUTOMATIC_DISCOVERY_RANGE=LOCALHOST, with which ROS adds a UDP transport itself. -->
<profiles xmlns="http://www.eprosima.com/XMLSchemas/fastRTPS_Profiles">
  <transport_descriptors>
    <!-- The default segment is smaller than one image, so best-effort subscribers lose frames. -->
    <transport_descriptor>
      <transport_id>shm</transport_id>
      <type>SHM</type>
      <segment_size>16777216</segment_size>
    </transport_descriptor>
  </transport_descriptors>
  <participant profile_name="t09" is_default_profile="true">
    <rtps>
      <userTransports><transport_id>shm</transport_id></userTransports>
      <useBuiltinTransports>false</useBuiltinTransports>
      <builtin>
        <discovery_config>
          <!-- Without multicast, a newcomer often waits for the next announcement: 3 s by default. -->
          <leaseAnnouncement><sec>0</sec><nanosec>400000000</nanosec></leaseAnnouncement>
          <!-- More often in the first seconds, in which an episode's agent comes. -->
          <initialAnnouncements>
            <count>25</count>
            <period><sec>0</sec><nanosec>100000000</nanosec></period>
          </initialAnnouncements>
        </discovery_config>
      </builtin>
    </rtps>
  </participant>
</profiles>
