<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>dev.twinwire</groupId>
    <artifactId>twinwire-parent</artifactId>
    <version>0.2.0</version>
    <relativePath>../../pom.xml</relativePath>
  </parent>

  <artifactId>twinwire-micrometer</artifactId>
  <description>The statistics of workers and endpoints as Micrometer meters</description>

  <properties>
    <module.name>dev.twinwire.micrometer</module.name>
  </properties>

  <dependencies>
    <dependency>
      <groupId>dev.twinwire</groupId>
      <artifactId>twinwire-core</artifactId>
    </dependency>
    <dependency>
      <groupId>io.micrometer</groupId>
      <artifactId>micrometer-core</artifactId>
      <version>${micrometer.version}</version>
      <scope>provided</scope>
    </dependency>
    <dependency>
      <groupId>io.micrometer</groupId>
      <artifactId>micrometer-registry-prometheus</artifactId>
      <version>${micrometer.version}</version>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>dev.twinwire</groupId>
      <artifactId>twinwire-backend-tcp</artifactId>
      <scope>test</scope>
    </dependency>
  </dependencies>
</project>
