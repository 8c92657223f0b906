<?xml version="1.0" encoding="UTF-8"?>
<!-- Keeps a simulation on this machine: UDP on 127.0.0.1 is the only transport. -->
<profiles xmlns="http://www.eprosima.com/XMLSchemas/fastRTPS_Profiles">
  <transport_descriptors>
    <transport_descriptor>
      <transport_id>loopback_udp</transport_id>
      <type>UDPv4</type>
      <!-- Discovery overflows the default on a busy machine, and what is dropped is resent only seconds later. -->
      <receiveBufferSize>4194304</receiveBufferSize>
      <interfaceWhiteList>
        <address>127.0.0.1</address>
      </interfaceWhiteList>
      <maxInitialPeersRange>32</maxInitialPeersRange>
    </transport_descriptor>
  </transport_descriptors>
  <participant profile_name="simulation" is_default_profile="true">
    <rtps>
      <useBuiltinTransports>false</useBuiltinTransports>
      <userTransports>
        <transport_id>loopback_udp</transport_id>
      </userTransports>
      <builtin>
        <initialPeersList>
          <locator><udpv4><address>127.0.0.1</address></udpv4></locator>
          <!-- Also sent through 127.0.0.1 only. Unitree's SDK listens for nothing else. -->
          <locator><udpv4><address>239.255.0.1</address></udpv4></locator>
        </initialPeersList>
        <!-- Naming a unicast locator stops it listening for multicast. -->
        <metatrafficUnicastLocatorList>
          <locator/>
        </metatrafficUnicastLocatorList>
      </builtin>
    </rtps>
  </participant>
</profiles>
