<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>dev.twinwire</groupId>
    <artifactId>twinwire-parent</artifactId>
    <version>0.2.0</version>
  </parent>

  <artifactId>twinwire-core</artifactId>
  <description>The messaging library</description>

  <properties>
    <module.name>dev.twinwire.core</module.name>
    <!-- Lincheck attaches its agent while the tests run. -->
    <test.jvm.flags>-XX:+EnableDynamicAgentLoading</test.jvm.flags>
  </properties>

  <dependencies>
    <dependency>
      <groupId>dev.twinwire</groupId>
      <artifactId>twinwire-spi</artifactId>
    </dependency>
    <dependency>
      <groupId>dev.twinwire</groupId>
      <artifactId>twinwire-backend-sim</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>dev.twinwire</groupId>
      <artifactId>twinwire-backend-tcp</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>org.jetbrains.lincheck</groupId>
      <artifactId>lincheck</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>com.tngtech.archunit</groupId>
      <artifactId>archunit</artifactId>
      <version>1.5.1</version>
      <scope>test</scope>
    </dependency>
  </dependencies>
</project>
