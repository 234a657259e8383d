<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>dev.twinwire</groupId>
    <artifactId>twinwire-parent</artifactId>
    <version>0.2.0</version>
  </parent>

  <artifactId>twinwire-scenarios</artifactId>
  <description>Conformance suite, named scenarios, scripts, fuzzer and shrinker</description>

  <properties>
    <module.name>dev.twinwire.scenarios</module.name>
  </properties>

  <dependencies>
    <dependency>
      <groupId>dev.twinwire</groupId>
      <artifactId>twinwire-spi</artifactId>
    </dependency>
    <dependency>
      <groupId>dev.twinwire</groupId>
      <artifactId>twinwire-core</artifactId>
    </dependency>
    <dependency>
      <groupId>dev.twinwire</groupId>
      <artifactId>twinwire-remote-memory</artifactId>
    </dependency>
    <dependency>
      <groupId>dev.twinwire</groupId>
      <artifactId>twinwire-backend-sim</artifactId>
    </dependency>
    <dependency>
      <groupId>dev.twinwire</groupId>
      <artifactId>twinwire-backend-tcp</artifactId>
    </dependency>
  </dependencies>
</project>
